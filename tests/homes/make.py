# ruff: noqa: E402
"""Write the home of a release into tests/homes/VERSION. It is run once, and its result is kept."""

import contextlib
import json
import shutil
import sqlite3
import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parents[2] / folder) for folder in ("tests", "bench")]

import sandbox
from cortex_launcher import __version__
from test_formats import REMOTE, contents
from test_review import CACHE, note
from world import POOL, POOL_ID, POOL_PROMPT, git, put

with sandbox.user("keywords") as world:
    git(world.project, "remote", "add", "origin", REMOTE)
    for key, value in (("review.wiring", False), ("review.auto", False), ("dream.auto", False)):
        world.configure(key, value)
    world.write(**POOL, tags=["postgres"])
    world.call("update", name=POOL_ID, draft={"append": "Measured again in May."})
    old = world.write("Ship on Tuesdays", "Releases go out on Tuesdays.")
    world.write("Ship on Fridays", "Releases go out on Fridays, Łódź time.", supersedes=[old])
    world.write("Short answers", "I prefer short answers.", everywhere=True, pinned=True)
    world.call("mute", name=world.write("Lunch", "The canteen opens at noon."), muted=True)
    world.call("forget", name=world.write("Old host", "The shop ran on one rented machine."))
    put(world.brain / "shop/merger.md", "---\nclassification: confidential\n---\nTalks go on.\n")
    put(world.brain / "shop/cache.md", note(f"{CACHE} [[lunhc]]", related=""))
    world.sync()
    put(world.brain / "shop/merger.md", "Talks go on.\n")
    world.call("task_add", text="Renew the certificate", due="2031-01-01")
    world.call("daily_add", text="Moved the warehouse.")
    world.call("capture", text="Cobalt costs more now.", source="a phone call")
    world.cortex("fact", "add", "shop", "runs on", "Postgres 17")
    world.prompt(POOL_PROMPT)
    world.call("wrong", name=POOL_ID, prompt="how deep is the swimming pool", undo=False)
    world.cortex("eval", "add", POOL_PROMPT, POOL_ID)
    world.cortex("eval", "run")
    world.call("approve", name=world.call("repairs")["proposals"][0]["id"])
    world.call("dismiss", name=world.call("review")["findings"][-1]["id"])
    world.call("token_add", name="laptop", scope="shop@team", read_only=True)
    expected = contents(world)
    world.close()

    kept = Path(__file__).with_name(__version__)
    shutil.rmtree(kept, ignore_errors=True)
    shutil.copytree(world.brain, kept / "home/brain")
    shutil.copy(world.home / "config.toml", kept / "home")
    with contextlib.closing(sqlite3.connect(world.home / "state.db")) as db:
        db.executescript(
            "DELETE FROM places; DELETE FROM attachments"
        )  # they hold this run's paths
        db.execute("VACUUM INTO ?", [str(kept / "home/state.db")])
    put(kept / "contents.json", json.dumps(expected, indent=1, ensure_ascii=False) + "\n")
