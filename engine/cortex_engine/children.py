"""Short-lived children of the engine. In its own process, long work would make prompts wait."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any


def start(
    module: str, home: Path, order: object, stdout: int | None = None
) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-IXutf8", "-m", module, str(home)]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=stdout)
    assert child.stdin
    child.stdin.write(json.dumps(order).encode() + b"\n")
    child.stdin.flush()
    return child


def begin() -> tuple[Path, Any]:
    """In the child: its home and its order. It ends when the engine closes the pipe, or dies."""

    def leave_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    order = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=leave_with_parent, daemon=True).start()
    return Path(sys.argv[1]), order
