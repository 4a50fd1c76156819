"""The cost of indexing a code base, beside codegraph's. Linux only: it reads /proc.

    .venv/bin/python bench/indexing.py FOLDER [CODEGRAPH]

FOLDER is copied into a new repository. CPU time is that of the whole command, with its children.
Memory is the highest sum of their resident sizes, sampled every 20 ms. Medians of three runs.
"""

import contextlib
import os
import resource
import shutil
import statistics
import sys
import threading
import time
from pathlib import Path

import sandbox


def resident_below(pid):
    """In megabytes, of all that the process has started."""
    total = 0
    for child in (
        int(c)
        for path in Path(f"/proc/{pid}/task").glob("*/children")
        for c in path.read_text().split()
    ):
        total += (
            int(Path(f"/proc/{child}/statm").read_text().split()[1])
            * os.sysconf("SC_PAGE_SIZE")
            / 1e6
        )
        total += resident_below(child)
    return total


def cost(work):
    """CPU seconds, seconds, megabytes."""
    samples, done = [0], threading.Event()

    def sample():
        while not done.wait(0.02):
            with contextlib.suppress(OSError):  # one has just ended
                samples.append(resident_below(os.getpid()))

    threading.Thread(target=sample).start()
    before, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic()
    try:
        work()
    finally:
        done.set()
    return (
        sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before,
        time.monotonic() - started,
        max(samples),
    )


def report(label, prepare, work):
    runs = [prepare() or cost(work) for _ in range(3)]
    cpu, seconds, megabytes = map(statistics.median, zip(*runs, strict=True))
    print(f"| {label} | {cpu:.2f} | {seconds:.2f} | {megabytes:.0f} |")


def main(folder, codegraph=""):
    folder = Path(folder).resolve()
    with sandbox.user("keywords") as world:
        project = world.project
        shutil.copytree(folder, project / folder.name)
        sandbox.git(project, "add", "-A")
        sandbox.git(project, "commit", "-m", "all")
        edited = sorted(project.rglob("*.py"), key=lambda path: path.stat().st_size)[-100]
        time.sleep(2)

        def edit():
            edited.write_text(f"{edited.read_text()}\n\ndef added():\n    return {time.time()}\n")

        def without(path):
            return lambda: shutil.rmtree(path, ignore_errors=True)

        def index():
            world.cortex("code", "index")

        report("Cortex, from cold", without(world.home / "code"), index)
        report("Cortex, one changed file", edit, index)
        report("Cortex, then every edge", edit, lambda: world.cortex("code", "edges"))
        if codegraph:
            report(
                "codegraph, from cold",
                without(project / ".codegraph"),
                lambda: sandbox.codegraph(codegraph, project, "init"),
            )
            report(
                "codegraph, one changed file",
                edit,
                lambda: sandbox.codegraph(codegraph, project, "sync"),
            )
        for n in range(9):
            shutil.copytree(
                folder, project / f"copy{n}" / folder.name, ignore=shutil.ignore_patterns("*.[mp]o")
            )
        sandbox.git(project, "add", "-A")
        report("Cortex, ten copies from cold", without(world.home / "code"), index)


if __name__ == "__main__":
    main(*sys.argv[1:])
