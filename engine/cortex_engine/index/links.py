"""Resolve names to notes: wikilinks, backlinks, tags, and which note supersedes which."""

from collections.abc import Collection

from cortex_engine.index.store import IN_LIST, Entry, Index, listed
from cortex_engine.notes.folders import BRAIN
from cortex_engine.notes.markup import link_key
from cortex_engine.projects import GLOBAL


def named(index: Index, name: str, scopes: Collection[str] | None = None) -> list[Entry]:
    """The notes that the name fits best: as an id, else as an id's ending, else as a title."""
    for rank in range(3):
        entries = index.entries(
            "JOIN names ON note = number WHERE key = ? AND rank = ? ORDER BY id",
            [link_key(name), rank],
        )
        if found := [entry for entry in entries if scopes is None or entry.scope in scopes]:
            return [entry for entry in found if entry.id == name] or found
    return []


def resolve(index: Index, source: Entry, target: str, scopes: Collection[str]) -> Entry | None:
    """Where a link leads: to its own scope first, then to a global note, then to the others."""
    for among in ([source.scope], [GLOBAL], scopes):
        found = [entry for entry in named(index, target, among) if entry.id != source.id]
        if found:
            beside = source.id.rpartition("/")[0]
            return min(found, key=lambda e: (e.id.rpartition("/")[0] != beside, e.id.count("/")))
    return None


def outgoing(index: Index, entry: Entry, scopes: Collection[str]) -> dict[str, Entry | None]:
    sql = "SELECT target FROM links WHERE note = ?"
    targets = [target for (target,) in index.db.execute(sql, [entry.number])]
    found = {target: resolve(index, entry, target, scopes) for target in targets}
    return {
        target: other
        for target, other in found.items()
        if other or entry not in named(index, target, [entry.scope])
    }


def incoming(index: Index, entry: Entry, scopes: Collection[str]) -> list[Entry]:
    sources = index.entries(
        f"WHERE scope {IN_LIST} AND number IN"
        " (SELECT links.note FROM names JOIN links USING (key) WHERE names.note = ?) ORDER BY id",
        [listed(scopes), entry.number],
    )
    return [source for source in sources if entry in outgoing(index, source, scopes).values()]


def tag_counts(index: Index, scopes: Collection[str]) -> dict[str, int]:
    sql = (
        f"SELECT tag, count(*) FROM tags JOIN notes ON number = note WHERE scope {IN_LIST}"
        " GROUP BY tag ORDER BY 2 DESC, tag"
    )
    return dict(index.db.execute(sql, [listed(scopes)]))


def mark_superseded(index: Index) -> None:
    """Bring `superseded_by` in line with the notes' `supersedes` keys."""
    with index.connections.writing() as db:
        claims = db.execute("SELECT note, target FROM links WHERE supersedes").fetchall()
        claimants = {e.number: e for e in index.by_numbers(number for number, _ in claims)}
        sources = index.folders() - {BRAIN}
        winners: dict[str, str] = {}
        # Newest first, so that of notes that supersede each other in a ring the newest stands.
        for number, target in sorted(claims, key=lambda claim: -claimants[claim[0]].dated):
            new = claimants[number]
            old = resolve(index, new, target, sources)
            if old is None and (exact := index.by_id(target)):
                old = exact
            # Text from outside cannot retire a note anywhere but in its own source.
            if old and new.folder in (BRAIN, old.folder) and old.id not in _heirs(winners, new.id):
                winners.setdefault(old.id, new.id)
        marked = dict(
            db.execute("SELECT id, superseded_by FROM notes WHERE superseded_by NOT NULL")
        )
        for identity in marked.keys() | winners.keys():
            if marked.get(identity) != (winner := winners.get(identity)):
                db.execute("UPDATE notes SET superseded_by = ? WHERE id = ?", [winner, identity])


def _heirs(winners: dict[str, str], identity: str) -> list[str]:
    line = [identity]
    while line[-1] in winners:
        line.append(winners[line[-1]])
    return line
