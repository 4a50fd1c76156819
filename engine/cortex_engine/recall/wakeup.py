"""What a conversation should know before its first prompt, the most important first."""

from collections.abc import Collection
from dataclasses import dataclass

from cortex_engine.index.store import Entry, Index
from cortex_engine.notes.note import USER
from cortex_engine.projects import GLOBAL

_CLOSED = ("done", "closed", "cancelled", "canceled", "dropped", "complete", "completed")
_RECENT = 8


@dataclass(frozen=True)
class Wakeup:
    standing: list[Entry]  # pinned notes, then preferences: given in full
    live: list[Entry]  # open plans, then the project's latest notes: listed by title
    total: int


def gather(
    index: Index, project: str, scopes: Collection[str], muted: Collection[str], shown: str
) -> Wakeup:
    def wanted(entry: Entry) -> bool:
        return (
            entry.seen_from([project, GLOBAL]).is_current
            and entry.id not in muted
            and entry.status not in _CLOSED
        )

    entries = sorted(filter(wanted, index.standing([project, GLOBAL])), key=_priority)
    standing = [entry for entry in entries if entry.pinned or entry.kind == "preference"]
    plans = [entry for entry in entries if entry.kind == "plan" and entry.scope == project]
    latest = filter(wanted, index.latest(project, 5 * _RECENT))
    placed = set(standing)
    live = [e for e in dict.fromkeys([*plans[:_RECENT], *latest]) if e not in placed]
    live = [entry for entry in live if f"[{entry.title}]" not in shown]
    sizes = index.sizes()
    return Wakeup(standing, live[:_RECENT], sum(sizes[s][0] for s in scopes if s in sizes))


def _priority(entry: Entry) -> tuple[bool, bool, float, float, float]:
    return not entry.pinned, entry.origin != USER, -entry.importance, -entry.dated, -entry.modified
