"""Events that got no answer, left on disk for the engine. Never any prompt text."""

import contextlib
import json
import os
from typing import TypedDict

from cortex_launcher.home import claude_home, env
from cortex_launcher.start import private_folder

_MOST_RECORDS = 200
_LIFECYCLE = ("session-start", "stop", "pre-compact", "post-compact", "session-end")


class Miss(TypedDict):
    event: str
    request: str
    reason: str
    session: str
    source: str
    # For capture, which reads the transcript later.
    transcript: str
    folder: str
    claude_home: str
    is_headless: bool


def record(home: str, event: str, request: str, reason: str, payload: bytes) -> None:
    fields = {}
    if event in _LIFECYCLE and payload.lstrip().startswith(b"{"):
        fields = json.loads(payload)
    miss = Miss(
        event=event,
        request=request,
        reason=reason,
        session=str(fields.get("session_id", "")),
        source=str(fields.get("source", "")),
        transcript=str(fields.get("transcript_path", "")),
        folder=env("CLAUDE_PROJECT_DIR") or str(fields.get("cwd", "")),
        claude_home=claude_home(),
        is_headless=env("CLAUDE_CODE_ENTRYPOINT").startswith("sdk"),
    )
    folder = private_folder(home, "spool")
    for name in _names(folder)[:-_MOST_RECORDS]:
        os.unlink(f"{folder}/{name}")
    path = f"{folder}/{request}"
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w", encoding="utf-8") as file:
        json.dump(miss, file)
    os.replace(path, path + ".json")


def drain(home: str) -> list[Miss]:
    """Remove and return the waiting records, oldest first."""
    misses = []
    for name in _names(f"{home}/spool"):
        with (
            contextlib.suppress(FileNotFoundError),  # another thread took it
            open(f"{home}/spool/{name}", encoding="utf-8") as file,
        ):
            os.unlink(file.name)
            misses.append(json.load(file))
    return misses


def _names(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(".json"))
    except FileNotFoundError:
        return []
