"""Find the notes that might fit a query, and measure how well each does."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cortex_engine.index import keywords
from cortex_engine.index.passages import BODY, CUE
from cortex_engine.index.store import IN_LIST, Entry, Index, Stored, listed
from cortex_engine.index.terms import terms
from cortex_engine.recall.query import Query

if TYPE_CHECKING:
    from cortex_engine.index.vectors import Space

# Word rarity is judged as if this many unrelated passages stood beside the user's own. Without
# them every word of a brain of one note would count as common.
_IMAGINED_PASSAGES = 100


@dataclass(frozen=True)
class Candidate:
    entry: Entry
    passage: Stored  # the part of the body that fits best
    signals: dict[str, float]


def gather(
    index: Index, space: "Space | None", scopes: Collection[str], query: Query, breadth: int = 24
) -> list[Candidate]:
    sizes = index.sizes()
    scopes = [scope for scope in scopes if scope in sizes]
    if not scopes or not query.text:
        return []
    vector = space.embedder.embed([query.text])[0] if space else None
    with index.connections.snapshot():
        counts = keywords.frequencies(index, scopes, query.terms)
        hits = keywords.matches(index, scopes, counts, breadth)
        if space and vector is not None:
            hits += space.nearest(scopes, vector, 2 * breadth)
        passages = _with_openings_and_cues(index, hits)
        entries = index.by_numbers({passage.note for passage in passages})
        cosines = {}
        if space and vector is not None:
            numbers, matrix = space.vectors(passage.number for passage in passages)
            cosines = dict(zip(numbers, (matrix @ vector).tolist(), strict=True))
    total = sum(sizes[scope][1] for scope in scopes) + _IMAGINED_PASSAGES
    rarity = {
        term: max(1 - math.log(max(counts[term], 1)) / math.log(total), 0) for term in query.terms
    }
    by_note = defaultdict(list)
    for passage in passages:
        by_note[passage.note].append(passage)
    return [
        _measure(e.seen_from(scopes), by_note[e.number], rarity, cosines)
        for e in entries
        if e.scope in scopes
    ]


def _with_openings_and_cues(index: Index, hits: list[int]) -> list[Stored]:
    found = index.passages(f"number {IN_LIST}", [listed(hits)])
    notes = listed({passage.note for passage in found})
    found += index.passages(f"note {IN_LIST} AND role = ?", [notes, CUE])
    found += index.passages(f"note {IN_LIST} AND role = ? AND position = 0", [notes, BODY])
    return list({passage.number: passage for passage in found}.values())


def _measure(
    entry: Entry, passages: list[Stored], rarity: Mapping[str, float], cosines: Mapping[int, float]
) -> Candidate:
    def weight(words: set[str]) -> float:
        return sum(rarity[term] for term in words)

    whole = sum(rarity.values()) or 1
    shared = {p.number: rarity.keys() & p.terms.split() for p in passages}
    bodies = [p for p in passages if p.role == BODY]
    cues = [p for p in passages if p.role == CUE]
    best = max(bodies, key=lambda p: cosines.get(p.number, 0) + weight(shared[p.number]) / whole)
    title = set(terms(entry.title))
    in_title = rarity.keys() & title
    matched = shared[best.number].union(in_title, *(shared[cue.number] for cue in cues))
    signals = {
        "words": weight(matched) / math.sqrt(len(rarity) or 1),
        "coverage": weight(matched) / whole,
        "title": weight(in_title) / (len(title) or 1),
        "length": math.log1p(len(rarity)),
    }
    if cues:
        signals["cue_words"] = max(
            weight(shared[cue.number]) / (len(cue.terms.split()) or 1) for cue in cues
        )
    if all(passage.number in cosines for passage in (best, *cues)):
        signals["meaning"] = cosines[best.number]
        if cues:
            signals["cue"] = max(cosines[cue.number] for cue in cues)
    return Candidate(entry, best, signals)
