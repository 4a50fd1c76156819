"""Every way of installing, on each Python, up to a note recalled in the real Claude Code.

    python bench/installs.py /path/to/python3.11 /path/to/python3.13

It installs the committed tree. With pip, dependencies are the newest that fit.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import sandbox
from client import claude, converse, first_request
from world import POOL, ROOT, eventually

REWORDED = "requests crawl under heavy load, should we open more db connections?"


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr or done.stdout
    return done.stdout


def with_pip(world, python, wanted):
    run(python, "-m", "venv", venv := world.root / "venv")
    run(venv / "bin/pip", "install", wanted)
    run(venv / "bin/cortex", "install")
    return venv / "bin/cortex"


def script(world, python, clone):
    run(clone / "install.sh", env=os.environ | {"CORTEX_PYTHON": python})
    return world.user / ".local/bin/cortex"


def wheel(world, python, clone):
    run(python, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", world.root, clone)
    return with_pip(world, python, next(world.root.glob("*.whl")))


def from_git(world, python, clone):
    return with_pip(world, python, f"git+file://{clone}")


def plugin(world, python, clone):
    """The rig gives the client no network, so its packages are fetched first."""
    wheels, pins = world.root / "wheels", clone / "constraints.txt"
    run(python, "-m", "pip", "wheel", "-c", pins, "--wheel-dir", wheels, clone, "hatchling")
    claude(world, "plugin", "marketplace", "add", str(clone))
    claude(world, "plugin", "install", "cortex@cortex")
    converse(world, "hello", PIP_FIND_LINKS=str(wheels), CORTEX_PYTHON=python)
    data = world.claude / "plugins/data/cortex-cortex"
    eventually(lambda: '"done"' in (data / "setup.json").read_text(), 300)
    return data / "env/bin/cortex"


def main(*pythons):
    with tempfile.TemporaryDirectory() as scratch:
        run("git", "clone", ROOT, clone := Path(scratch, "cortex"))
        for python in pythons:
            for way in (script, wheel, from_git, plugin):
                with sandbox.user() as world:
                    started = time.monotonic()
                    cortex = way(world, python, clone)
                    seconds = time.monotonic() - started
                    cues = [word for cue in POOL["when"] for word in ("--when", cue)]
                    run(cortex, "write", POOL["title"], "--body", POOL["body"], *cues)
                    run(cortex, "sync")
                    is_recalled = (
                        f"{POOL['body']}</note>"
                        in first_request(converse(world, REWORDED)).partition("may bear")[2]
                    )
                    version = run(cortex.resolve().with_name("python"), "--version").strip()
                print(
                    f"{version}, {way.__name__}: {seconds:.0f} s, recalled: {is_recalled}",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
