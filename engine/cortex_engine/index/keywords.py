"""Full-text look-ups. The shelf is part of each term, so it applies before any ranking."""

from collections import Counter
from collections.abc import Collection, Sequence

from cortex_engine.index.store import IN_LIST, Index, listed, scoped

# Ranking costs about a microsecond for each posting read; common words add little for theirs.
_MOST_POSTINGS = 3000


def frequencies(index: Index, shelves: Collection[str], terms: Collection[str]) -> Counter[str]:
    """In how many passages of these shelves each term occurs."""
    wanted = [term for shelf in shelves for term in scoped(shelf, terms)]
    counts: Counter[str] = Counter()
    sql = f"SELECT term, doc FROM word_counts WHERE term {IN_LIST}"
    for term, passages in index.db.execute(sql, [listed(wanted)]):
        counts[term.partition("_")[2]] += passages
    return counts


def matches(
    index: Index,
    shelves: Collection[str],
    counts: Counter[str],
    limit: int,
    among: Sequence[int] | None = None,
) -> list[int]:
    """The passages that best match the rarest of the counted terms."""
    chosen: list[str] = []
    postings = 0
    for term, passages in reversed(counts.most_common()):
        postings += passages
        if chosen and among is None and postings > _MOST_POSTINGS:
            break
        chosen.append(term)
    if not chosen:
        return []
    query = " OR ".join(f'"{term}"' for shelf in shelves for term in scoped(shelf, chosen))
    only, numbers = ("", []) if among is None else (f"AND +rowid {IN_LIST}", [listed(among)])
    sql = f"SELECT rowid FROM words WHERE words MATCH ? {only} ORDER BY rank LIMIT ?"
    return [number for (number,) in index.db.execute(sql, [query, *numbers, limit])]
