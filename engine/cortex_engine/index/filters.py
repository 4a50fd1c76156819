"""Narrow a search to some notes, before anything is ranked."""

import datetime
import math
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from cortex_engine.errors import InvalidInput
from cortex_engine.index.entry import ARCHIVED, RETIRED, Entry
from cortex_engine.index.store import Index
from cortex_engine.notes import kinds, types
from cortex_engine.sql import IN_LIST, listed

_DAYS_AGO = {"today": 0, "yesterday": 1, "tomorrow": -1}


def today() -> datetime.date:
    return datetime.date.fromtimestamp(time.time())


def day(text: str) -> datetime.date:
    if (word := text.strip().lower()) in _DAYS_AGO:
        return today() - datetime.timedelta(_DAYS_AGO[word])
    try:
        found = datetime.date.fromisoformat(word)
    except ValueError:
        found = datetime.date.min
    if not 1000 <= found.year < 5000:
        raise InvalidInput(
            f"{text!r} is not a date; write YYYY-MM-DD, today, yesterday or tomorrow"
        )
    return found


def start_of(text: str) -> float:
    return datetime.datetime.combine(day(text), datetime.time.min).timestamp()


def end_of(text: str) -> float:
    return datetime.datetime.combine(day(text), datetime.time(23, 59, 59)).timestamp()


@dataclass(frozen=True)
class Filter:
    """Dates are whole days, and both ends count."""

    kind: str = ""
    type: str = ""
    tags: Sequence[str] = ()  # all of them, or tags nested under them
    since: str = ""
    until: str = ""
    as_of: str = ""

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def entries(self, index: Index, scopes: Collection[str]) -> list[Entry]:
        """The notes that pass, the newest first."""
        if self.since and self.until and day(self.since) > day(self.until):
            raise InvalidInput(f"the range ends on {self.until}, before it begins")
        where = f"WHERE scope {IN_LIST} AND ? IN ('', kind) AND ? IN ('', type)"
        where += " AND dated BETWEEN ? AND ?"
        parameters = [
            *(listed(scopes), self.kind and kinds.checked(self.kind), types.normal(self.type)),
            start_of(self.since) if self.since else -math.inf,
            end_of(self.until) if self.until else math.inf,
        ]
        for tag in self.tags:
            where += " AND number IN (SELECT note FROM tags WHERE tag || '/' BETWEEN ? AND ?)"
            name = tag.strip().lstrip("#").lower()
            parameters += [f"{name}/", f"{name}/\U0010ffff"]
        found = index.entries(f"{where} ORDER BY dated DESC, modified DESC", parameters)
        found = [entry.seen_from(scopes) for entry in found]
        return as_of(index, found, end_of(self.as_of)) if self.as_of else found


def as_of(index: Index, entries: Sequence[Entry], moment: float) -> list[Entry]:
    """Those that held at that moment. A note replaced since then is not marked as replaced."""
    heirs = {name for entry in entries for name in (entry.successors or "").split("\n")}
    began = {heir.id: heir.valid_from or heir.created for heir in index.by_ids(heirs)}

    def held(entry: Entry) -> bool:
        ended = [began[name] for name in (entry.successors or "").split("\n") if name in began]
        if not ended and entry.status in RETIRED and entry.status != ARCHIVED:
            ended = [entry.modified]
        is_begun = (entry.valid_from or entry.created) <= moment
        return is_begun and entry.is_valid_at(moment) and moment < min(ended, default=math.inf)

    return [replace(entry, successors=None) for entry in entries if held(entry)]
