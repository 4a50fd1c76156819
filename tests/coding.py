"""Put code in a user's project."""

import textwrap

from world import git, put


def write(world, **files):
    for name, text in files.items():
        put(world.project / f"{name.replace('__', '/')}.py", textwrap.dedent(text))


def commit(world):
    git(world.project, "add", "-A")
    git(world.project, "commit", "-m", "work")
