"""What sets one fitting note before another: heat, importance and links. Pure functions."""

import dataclasses
import math
from collections.abc import Mapping, Sequence

from cortex_engine.index.store import Entry
from cortex_engine.recall.gate import THRESHOLD, Match

_DAY = 86400
_HALF_LIFE_DAYS = {
    "conversation": 14,
    "observation": 30,
    "plan": 30,
    "reflection": 90,
    "insight": 180,
    "decision": 365,
    "fact": 365,
    "preference": 730,
}
# In log-odds, at most. Together they are about what one more shared rare word is worth.
_WORTH = {"heat": 0.3, "importance": 0.8, "links": 0.3}
_WELL_LINKED = 8


def heat(entry: Entry, last_read: float, now: float) -> float:
    """From 1 towards 0. Writing or reading a note warms it; being injected does not."""
    days = max(now - max(entry.dated, last_read), 0) / _DAY
    return 1.0 if entry.pinned else math.pow(0.5, days / _HALF_LIFE_DAYS[entry.kind])


def reorder(
    ranked: Sequence[Match], reads: Mapping[str, float], backlinks: Mapping[int, int], now: float
) -> list[Match]:
    """Raise the scores of the notes that passed the gate. The others stay as they are."""

    def raised(match: Match) -> Match:
        entry = match.entry
        standing = {
            "heat": heat(entry, reads.get(entry.id, 0), now),
            "importance": entry.importance,
            "links": min(math.log1p(backlinks.get(entry.number, 0)) / math.log1p(_WELL_LINKED), 1),
        }
        odds = match.score * math.exp(sum(_WORTH[name] * standing[name] for name in standing))
        score = odds / (odds + 1 - match.score)
        return dataclasses.replace(match, score=score, signals=match.signals | standing)

    matches = [raised(match) if match.score >= THRESHOLD else match for match in ranked]
    return sorted(matches, key=lambda match: -match.score)
