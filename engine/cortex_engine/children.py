"""Short-lived children of the engine. In its own process, long work would make prompts wait."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from cortex_engine.errors import CortexError, Unavailable


def start(
    module: str, home: Path, order: object, stdout: int | None = None
) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-IXutf8", "-m", module, str(home)]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=stdout)
    assert child.stdin
    child.stdin.write(json.dumps(order).encode() + b"\n")
    child.stdin.flush()
    return child


def ask(module: str, home: Path, order: object, seconds: float | None) -> Any:
    """The JSON that the child prints. An object with an `error` is raised."""
    with start(module, home, order, subprocess.PIPE) as child:
        timer = threading.Timer(seconds or threading.TIMEOUT_MAX, child.kill)
        timer.start()
        assert child.stdout
        output = child.stdout.read()
        timer.cancel()
        status = child.wait()
    if status < 0:
        raise Unavailable("that took too long; indexing may still be going on")
    if status:
        raise Unavailable(f"the job {module} failed; see {home}/engine.log")
    reply = json.loads(output)
    if isinstance(reply, dict) and "error" in reply:
        raise CortexError(reply["error"])
    return reply


def begin() -> tuple[Path, Any]:
    """In the child: its home and its order. It ends when the engine closes the pipe, or dies."""

    def leave_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    order = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=leave_with_parent, daemon=True).start()
    return Path(sys.argv[1]), order
