"""Pass one event to the engine and print its answer. Exits 0 by the deadline, whatever happens."""

import _signal  # type: ignore[import-not-found]
import posix
import sys
import time

from cortex_launcher.home import claude_home, cortex_home, env
from cortex_launcher.wire import EngineError, caller, connect, connect_or_start, post

# Ends each hook command that `cortex install` writes, as a shell comment.
HOOK_MARK = "# cortex-hook"

# Seconds from the start of the process. The rest of the 3 s and 1 s is for leaving.
_PATIENCE = {"session-start": 2.8}
_USUAL_PATIENCE = 0.88


def main(arguments: list[str]) -> None:
    try:
        event, *options = arguments
        if "--plugin" in options:
            options.remove("--plugin")
            if installer_is_wired():
                return
        sys.stdout.buffer.write(answer(event, cortex_home(*options)))
        sys.stdout.buffer.flush()
    finally:
        posix._exit(0)


def installer_is_wired() -> bool:
    """Whether `cortex install` has put its hooks in a settings file that this session reads."""
    project = (env("CLAUDE_PROJECT_DIR") or ".") + "/.claude"
    shared, local = project + "/settings.json", project + "/settings.local.json"
    return any(map(has_our_hooks, (claude_home() + "/settings.json", shared, local)))


def has_our_hooks(settings: str) -> bool:
    if not posix.access(settings, posix.R_OK):
        return False
    with open(settings, "rb") as file:
        return HOOK_MARK.encode() in file.read()


def answer(event: str, home: str, python: str = sys.executable) -> bytes:
    """The engine's reply to the event on stdin. `python` is the one that can run the engine."""
    # Until now the interpreter has only computed, so its CPU time is about its age.
    started = time.time() - time.process_time()
    deadline = started + _PATIENCE.get(event, _USUAL_PATIENCE)
    request = f"{started:.6f}-{posix.getpid()}"
    payload = b""
    _signal.signal(_signal.SIGALRM, _time_is_up)
    try:
        try:
            _signal.setitimer(_signal.ITIMER_REAL, max(deadline - time.time(), 0.001))
            payload = sys.stdin.buffer.read()
            headers = caller(
                python,
                request=request,
                started=str(started),
                deadline=str(deadline),
                columns=env("COLUMNS"),
                plain=env("NO_COLOR"),
                path=env("PATH") if event == "before-tool" else "",
            )
            route = "/hook/" + event
            if event == "status":  # if it started the engine, it would undo `cortex stop`
                connection = connect(home)
                return (
                    post(connection, route, headers, payload) if connection else _own_status(home)
                )
            try:
                return post(connect_or_start(home, deadline, python), route, headers, payload)
            except ConnectionError:  # the engine was on its way out
                return post(connect_or_start(home, deadline, python), route, headers, payload)
        finally:
            _signal.setitimer(_signal.ITIMER_REAL, 0)
    except Exception as error:  # noqa: BLE001 - the hook boundary: record it, and let the work go on
        if event == "status":
            return _own_status(home, "not answering")
        from cortex_launcher import spool

        known = isinstance(error, OSError | EngineError)
        spool.record(home, event, request, str(error) if known else type(error).__name__, payload)
        return b""


def _time_is_up(*_: object) -> None:
    raise TimeoutError("no answer in time")


def _own_status(home: str, trouble: str = "") -> bytes:
    """The status line when the engine cannot draw it."""
    if not trouble and posix.access(home + "/spool", posix.R_OK) and posix.listdir(home + "/spool"):
        trouble = "engine down"
    line = f"cortex ⚠ {trouble}: run cortex doctor" if trouble else "cortex · asleep"
    columns = env("COLUMNS")
    return (line[: int(columns)] if columns.isdigit() and int(columns) else line).encode() + b"\n"
