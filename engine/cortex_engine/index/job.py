"""Bulk indexing and embedding, in a short-lived child of low priority.

In the engine's own process this work would hold the interpreter lock, and prompts would wait.
"""

import dataclasses
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterable
from pathlib import Path

from cortex_engine import config
from cortex_engine.index import sync
from cortex_engine.index.embedders.spec import Spec
from cortex_engine.index.store import Index
from cortex_engine.notes.folders import Folder


def start(home: Path, folders: Iterable[Folder]) -> subprocess.Popen[bytes]:
    """Reconcile the folders; given none, embed with the model that the settings name."""
    order = {"home": str(home), "folders": list(map(dataclasses.asdict, folders))}
    command = [sys.executable, "-IXutf8", "-m", __name__, json.dumps(order)]
    return subprocess.Popen(command, stdin=subprocess.PIPE)


def _leave_with_parent() -> None:
    os.read(0, 1)  # returns when the engine closes the pipe, or dies
    os._exit(1)


def _main() -> None:
    os.nice(19)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    order = json.loads(sys.argv[1])
    home = Path(order["home"])
    index = Index(home / "index.db")
    for fields in order["folders"]:
        globs = {key: tuple(fields[key]) for key in ("include", "exclude")}
        sync.reconcile(index, Folder(**fields | globs))
    if not order["folders"]:
        from cortex_engine.index.vectors import Space

        space = Space.open(home, index, Spec.of(config.load(home)))
        while space.embed_waiting(32):
            pass


if __name__ == "__main__":
    _main()
