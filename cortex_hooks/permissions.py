"""The user's deny and ask rules in Claude Code's settings. In doubt, a rule applies."""

import fnmatch
import functools
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cortex_engine import files
from cortex_engine.errors import Unreadable

_MANAGED = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))
_RULE = re.compile(r"\s*([\w*]+)(?:\((.*)\))?\s*", re.S)


@dataclass(frozen=True)
class PathRule:
    base: str  # a folder, with its closing slash
    pattern: str  # in .gitignore syntax

    def matches(self, path: str) -> bool:
        return path.startswith(self.base) and _glob(self.pattern).match_file(path[len(self.base) :])

    def may_reach(self, path: str) -> bool:
        """Whether it could match the path, or anything below it."""
        is_anchored = "/" in self.pattern.rstrip("/")
        start = self.base + re.split(r"[*?\[\\]", self.pattern.lstrip("/"))[0] * is_anchored
        overlaps = start.startswith(f"{path}/") or f"{path}/".startswith(start)
        return self.matches(path) or (overlaps and os.path.isdir(path))


@dataclass(frozen=True)
class Rules:
    denied: tuple[PathRule, ...]
    asked: tuple[PathRule, ...]
    commands: tuple[str, ...]  # the patterns of the deny and ask rules on Bash

    def denies(self, path: str) -> bool:
        return any(rule.matches(path) for rule in self.denied)

    def could_touch(self, programs: Collection[str], paths: Iterable[Path]) -> bool:
        firsts = [re.split(r"[\s:]", pattern.strip())[0] for pattern in self.commands]
        return any(
            fnmatch.fnmatchcase(program, first.partition("*")[0] + "*" * ("*" in first))
            for first in firsts
            for program in programs
        ) or any(rule.may_reach(str(path)) for path in paths for rule in self.denied + self.asked)


def read_settings(path: Path) -> dict[str, Any]:
    """A file that the client cannot read is one that it ignores."""
    try:
        values = json.loads(files.read_text(path)) if os.path.exists(path) else {}
    except (Unreadable, ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}


def rules(claude_home: Path, folders: Iterable[Path]) -> Rules:
    """Those in force for a session that may have been started in any of the folders."""
    bases = list(dict.fromkeys(folder.resolve() for folder in folders))
    # The second is the client's copy of what an organisation sets in its admin console.
    paths = [claude_home / "settings.json", claude_home / "remote-settings.json"]
    paths += [
        path
        for folder in _MANAGED
        for path in (folder / "managed-settings.json", *folder.glob("managed-settings.d/*.json"))
    ]
    paths += [
        base / ".claude" / name
        for base in bases
        for name in ("settings.json", "settings.local.json")
    ]
    found: dict[str, list[PathRule]] = {"deny": [], "ask": []}
    commands = []
    for path in paths:
        table = read_settings(path).get("permissions")
        for kind, path_rules in found.items():
            listed = table.get(kind) if isinstance(table, dict) else None
            for rule in filter(
                None, map(_RULE.fullmatch, map(str, listed if isinstance(listed, list) else ()))
            ):
                if fnmatch.fnmatchcase("Bash", rule[1]):
                    commands.append(rule[2] or "*")
                if rule[1] == "Grep":
                    commands += ["grep", "egrep", "rg"]
                if fnmatch.fnmatchcase("Read", rule[1]):
                    path_rules += _path_rules((rule[2] or "//**").strip(), bases, path.parent)
    return Rules(
        tuple(dict.fromkeys(found["deny"])), tuple(dict.fromkeys(found["ask"])), tuple(commands)
    )


def _path_rules(pattern: str, bases: list[Path], beside_settings: Path) -> Iterator[PathRule]:
    if pattern.startswith(("//", "~/")):
        bases, pattern = [Path.home() if pattern[0] == "~" else Path("/")], pattern[1:]
    elif pattern.startswith("/"):
        bases = [*bases, beside_settings]
    elif pattern.startswith(("./", "../")):
        pattern = "/" + pattern
    elif not pattern.startswith("**"):
        pattern = "**/" + pattern
    # The fixed start of the pattern may lead through `..` or a symlink.
    fixed = re.split(r"[*?\[\\]", pattern)[0].rpartition("/")[0]
    for base in bases:
        start = os.path.realpath(f"{base}/{fixed}".replace("\0", "")).rstrip("/") + "/"
        yield PathRule(start, pattern[len(fixed) :])


@functools.lru_cache(maxsize=256)
def _glob(pattern: str) -> Any:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines([pattern if pattern != "/" else "**"])
    except (ValueError, re.error):
        return GitIgnoreSpec.from_lines(["**"])
