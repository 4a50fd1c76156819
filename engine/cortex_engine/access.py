"""Who may see what: levels, and the grant under which a request is answered.

The grant is ambient, and the index applies it to every look-up, so no route can forget it.
A new thread has none: whatever answers a request from another thread must carry it there.
"""

import contextlib
import contextvars
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from cortex_engine.errors import InvalidInput, Refused

LEVELS = ("public", "team", "project", "confidential", "restricted")
DEFAULT, HIGHEST = LEVELS.index("project"), len(LEVELS) - 1
EVERY = "*"


@dataclass(frozen=True)
class Grant:
    reach: Mapping[str, int]  # the highest level in each project or source
    who: str = ""
    read_only: bool = False
    is_remote: bool = False
    touched: set[str] = field(default_factory=set, compare=False)  # ids, for the access log

    def level_in(self, scope: str) -> int:
        """-1 where it sees nothing."""
        return self.reach.get(scope, self.reach.get(EVERY, -1))

    @property
    def is_whole(self) -> bool:
        return EVERY in self.reach and min(self.reach.values()) == HIGHEST

    @property
    def named(self) -> list[str]:
        return [scope for scope in self.reach if scope != EVERY]

    def __str__(self) -> str:
        return ",".join(f"{scope}@{LEVELS[level]}" for scope, level in self.reach.items())


_grant: contextvars.ContextVar[Grant | None] = contextvars.ContextVar("grant", default=None)
_hidden: contextvars.ContextVar[Collection[str]] = contextvars.ContextVar("hidden", default=())


def level_of(classification: str) -> int:
    word = classification.strip().lower()
    return LEVELS.index(word) if word in LEVELS else HIGHEST if word else DEFAULT


def checked_level(word: str) -> int:
    if word.strip().lower() not in LEVELS:
        raise InvalidInput(f"{word!r} is not a level; there are: {', '.join(LEVELS)}")
    return level_of(word)


def parse(scope: str) -> dict[str, int]:
    """`radio,shared@team`. Of a name that is given twice, the lower level counts."""
    reach: dict[str, int] = {}
    for part in scope.split(","):
        name, at, level = (piece.strip() for piece in part.partition("@"))
        if not re.fullmatch(r"\*|[^\s/*]{1,100}", name):
            raise InvalidInput(f"{scope!r} is not a scope; write one like radio,shared@team")
        reach[name] = min(checked_level(level) if at else DEFAULT, reach.get(name, HIGHEST))
    return reach


@contextlib.contextmanager
def under(grant: Grant | None) -> Iterator[None]:
    """With None, as the owner: for the index's own upkeep."""
    before = _grant.set(grant)
    try:
        with without(()):
            yield
    finally:
        _grant.reset(before)


@contextlib.contextmanager
def without(notes: Collection[str]) -> Iterator[None]:
    """These notes, by id, are as if they were not there."""
    before = _hidden.set(notes)
    try:
        yield
    finally:
        _hidden.reset(before)


def hidden() -> Collection[str]:
    return _hidden.get()


def current() -> Grant | None:
    return _grant.get()


def limits() -> Grant | None:
    """The grant, if anything is hidden from it."""
    return grant if (grant := _grant.get()) and not grant.is_whole else None


def allows(scope: str, level: int) -> bool:
    return not (grant := _grant.get()) or level <= grant.level_in(scope)


def own(project: str) -> str:
    """The name under which records that may name notes are kept: each limited grant has its own."""
    return f"{project} {grant.who} {grant}" if (grant := limits()) else project


def need_write() -> None:
    if (grant := _grant.get()) and grant.read_only:
        raise Refused("this token is read-only")


def need_whole(deed: str) -> None:
    if limits():
        raise Refused(f"{deed} needs the scope *@restricted")


def need_local(deed: str) -> None:
    if (grant := _grant.get()) and (grant.is_remote or not grant.is_whole):
        raise Refused(f"{deed} is for the owner alone, on the machine itself")
