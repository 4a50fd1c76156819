"""Who is asking. The engine serves many sessions, so it takes nothing from its own environment."""

import math
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Caller:
    version: str
    python: str
    folder: str
    claude_home: Path
    client_pid: int
    is_headless: bool  # `claude -p` or the SDK: nobody need have typed the prompt
    is_inside_claude: bool  # a command that the agent may have run
    peer: str  # the process that asks, where it is one that stays
    request: str
    started: float
    deadline: float
    columns: int
    is_plain: bool
    search_path: str
    project: str = ""  # by name, from one who is in no folder
    remote: str = ""  # or by its git remote,
    alias: str = ""  # and its name on the caller's machine
    scope: str = ""  # what it may see, if not everything
    # From the gateway: the hash of a token; or the user that it has checked, and if they may write.
    bearer: str = ""
    user: str = ""
    may_write: bool = False

    @classmethod
    def from_headers(cls, headers: Mapping[str, str]) -> "Caller":
        """The reverse of `cortex_launcher.wire.caller`."""

        def text(name: str) -> str:
            return os.fsdecode(bytes.fromhex(headers.get(f"cortex-{name}", "")))

        def number(name: str) -> int:
            return int(text(name)) if text(name).isdecimal() else 0

        return cls(
            version=text("version"),
            python=text("python"),
            folder=text("folder"),
            claude_home=Path(text("claude-home")),
            client_pid=number("client-pid"),
            is_headless=text("entrypoint").startswith("sdk"),
            is_inside_claude=bool(text("inside")),
            peer=text("peer"),
            request=text("request"),
            started=float(text("started") or time.time()),
            deadline=float(text("deadline") or time.time() + 30),
            columns=number("columns"),
            is_plain=bool(text("plain")),
            search_path=text("path"),
            project=text("project"),
            remote=text("remote"),
            alias=text("alias"),
            scope=text("scope"),
            bearer=text("bearer"),
            user=text("user"),
            may_write=bool(text("may-write")),
        )

    @classmethod
    def for_later(cls, folder: Path, claude_home: Path, project: str = "") -> "Caller":
        """For work that is done in the background, with no deadline to speak of."""
        return replace(
            cls.from_headers({}),
            folder=str(folder),
            claude_home=claude_home,
            deadline=math.inf,
            project=project,
        )

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.time()

    @property
    def elapsed_ms(self) -> float:
        return (time.time() - self.started) * 1000
