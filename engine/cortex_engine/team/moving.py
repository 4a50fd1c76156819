"""Move the state and the index between SQLite and PostgreSQL. No engine may be running."""

import itertools
import time
from pathlib import Path

import numpy as np

from cortex_engine import config, files, tables
from cortex_engine.errors import Refused
from cortex_engine.index.entry import scoped
from cortex_engine.index.store import Index
from cortex_engine.index.vectors import signs_of
from cortex_engine.sql import Store, marks

_BATCH = 2000
_OF_THE_SEARCH = ("word", "signs_", "sqlite_")


def move(home: Path, url: str, *, replace: bool) -> dict[str, int]:
    """Copy everything, and only then change the settings. The old store is left as it is."""
    if url == (former := str(config.load(home).get("store.url"))):
        raise Refused("that store is in use already")
    old = Index(home, former)
    _clear(home, url, replace=replace)
    new = Index(home, url)
    with new.state.writing(), new.connections.writing():
        for table in old.state.tables():
            _copy(old.state, new.state, table)
        for space in old.spaces():
            row = old.db.execute(f"SELECT vector FROM vectors_{space} LIMIT 1").fetchone()
            if row and not new.search.vector_trouble:
                new.add_space(space, -(-len(row[0]) // 8) * 8)
        new.db.execute("DELETE FROM spaces")
        spaces = [s for s in old.spaces() if f"vectors_{s}" in new.connections.tables()]
        for table in new.connections.tables():
            _copy(old.connections, new.connections, table)
        for space in set(old.spaces()) - set(spaces):
            new.db.execute("DELETE FROM spaces WHERE name = ?", [space])
            new.db.execute("DELETE FROM unembedded WHERE space = ?", [space])
        _make_searchable(old, new, spaces)
        new.state.after_copy()
        new.connections.after_copy()
    counts = {"notes": sum(new.sizes().values())}
    for store in (old.state, old.connections, new.state, new.connections):
        store.close()
    config.put(home, ("store", "url"), url or None)
    return counts


def _clear(home: Path, url: str, *, replace: bool) -> None:
    if not url:
        if (stale := home / "state.db").exists():
            (home / "backups").mkdir(0o700, exist_ok=True)
            aside = tables.connect(home, "")
            aside.db.execute("VACUUM INTO ?", [f"{home}/backups/state-{time.time_ns()}.db"])
            aside.close()
        for path in (stale, home / "index.db"):
            files.remove_database(path)
        return
    from cortex_engine import postgres

    state = postgres.Connections(url, "cortex_state")
    is_used = any(
        state.execute(f"SELECT 1 FROM {table} LIMIT 1").rowcount for table in state.tables()
    )
    if is_used and not replace:
        raise Refused("that database holds a memory already; --replace deletes it first")
    for store in (state, postgres.Connections(url, "cortex_index")):
        store.drop()
        store.close()


def _copy(source: Store, target: Store, table: str) -> None:
    if not table.startswith(_OF_THE_SEARCH):
        rows = iter(source.db.execute(f"SELECT * FROM {table}"))
        while batch := list(itertools.islice(rows, _BATCH)):
            target.db.conn.executemany(f"INSERT INTO {table} VALUES ({marks(batch[0])})", batch)


def _make_searchable(old: Index, new: Index, spaces: list[str]) -> None:
    ours = "passages JOIN notes ON notes.number = note"
    rows = iter(old.db.execute(f"SELECT passages.number, shelf, terms FROM {ours}"))
    while batch := list(itertools.islice(rows, _BATCH)):
        new.search.add_words([(n, scoped(shelf, terms.split())) for n, shelf, terms in batch])
    for space in spaces:
        sql = f"SELECT passage, shelf, vector FROM {ours} JOIN vectors_{space}"
        rows = iter(old.db.execute(f"{sql} ON passage = passages.number"))
        while batch := list(itertools.islice(rows, _BATCH)):
            signs = [
                (n, shelf, signs_of(np.frombuffer(v, np.int8).astype("f4")))
                for n, shelf, v in batch
            ]
            new.search.add_signs(space, signs)
