"""What the tools' replies share."""

from collections.abc import Iterable

from cortex_engine.memory.writing import Outcome
from cortex_engine.text import tokens
from cortex_hooks import reports
from cortex_hooks.claude import blocks
from cortex_hooks.claude.activity import Receipt

Reply = tuple[str, Receipt]

_LISTING_TOKENS = 1500


def changed(*outcomes: Outcome, known_whole: bool = False) -> Reply:
    lines = []
    for outcome in outcomes:
        entry, action = outcome.entry, outcome.action
        lines += [f"{action.capitalize()} {entry.id} ({reports.facts(outcome)}).", *outcome.remarks]
        lines += [f"Linked to {', '.join(e.id for e in outcome.linked)}."] * bool(outcome.linked)
        lines += [
            f'Similar: {other.id} "{other.title}". If the new note replaces it, supersede it:'
            f' memory_update(id="{entry.id}", supersedes=["{other.id}"]).'
            for other in outcome.similar
        ]
    announcement = "\n".join(filter(None, map(reports.announcement, outcomes)))
    known = tuple(outcome.entry.id for outcome in outcomes if known_whole)
    return blocks.escape("\n".join(lines)), Receipt(announcement, known)


def listing(rows: Iterable[str], if_none: str) -> Reply:
    """As many lines as fit the budget, and a count of the others."""
    lines, room, left_out = [], _LISTING_TOKENS, 0
    for row in rows:
        room -= tokens(row) + 1
        lines += [row] * (room >= 0)
        left_out += room < 0
    lines += [f"{left_out:,} more left out."] * bool(left_out)
    return blocks.escape("\n".join(lines) or if_none), Receipt()
