"""The vectors of one model. Each model has tables of its own, so vectors never mix.

sqlite-vec finds neighbours by the signs of a vector, which is several times faster than by its
values; the values then give the exact cosine of the few that were found.
"""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from cortex_engine.index.embedders.base import Embedder, Matrix
from cortex_engine.index.store import IN_LIST, Index, listed


class Space:
    def __init__(self, index: Index, embedder: Embedder) -> None:
        self._index = index
        self.embedder = embedder
        self.name = name = embedder.space
        if index.db.execute("SELECT 1 FROM spaces WHERE name = ?", [name]).fetchone():
            return
        with index.connections.writing() as db:
            db.execute(f"CREATE TABLE vectors_{name} (passage INTEGER PRIMARY KEY, vector BLOB)")
            db.execute(
                f"CREATE VIRTUAL TABLE signs_{name} USING vec0"
                f" (scope TEXT PARTITION KEY, signs BIT[{-(-embedder.dimensions // 8) * 8}])"
            )
            db.execute("INSERT INTO spaces VALUES (?)", [name])
            db.execute("INSERT INTO unembedded SELECT ?, number FROM passages", [name])

    def backlog(self, at_most: int = -1) -> int:
        """How many passages wait for a vector."""
        sql = "SELECT count(*) FROM (SELECT 1 FROM unembedded WHERE space = ? LIMIT ?)"
        return int(self._index.db.execute(sql, [self.name, at_most]).fetchone()[0])

    def embed_waiting(self, limit: int) -> int:
        """Embed some of the passages that wait, the newest first; return how many."""
        rows = self._index.db.execute(
            "SELECT number, meaning FROM unembedded JOIN passages ON number = passage"
            " WHERE space = ? ORDER BY passage DESC LIMIT ?",
            [self.name, limit],
        ).fetchall()
        if rows:
            self.put([number for number, _ in rows], self.embedder.embed([row[1] for row in rows]))
        return len(rows)

    def put(self, passages: Sequence[int], vectors: Matrix) -> None:
        with self._index.connections.writing() as db:
            for number, vector in zip(passages, vectors, strict=True):
                sql = "DELETE FROM unembedded WHERE space = ? AND passage = ?"
                if not db.execute(sql, [self.name, number]).rowcount:
                    continue  # removed, or embedded by another worker, in the meantime
                (scope,) = db.execute(
                    "SELECT scope FROM passages JOIN notes ON notes.number = note"
                    " WHERE passages.number = ?",
                    [number],
                ).fetchone()
                values = vector.astype(np.float16).tobytes()
                db.execute(f"INSERT INTO vectors_{self.name} VALUES (?, ?)", [number, values])
                db.execute(
                    f"INSERT INTO signs_{self.name} (rowid, scope, signs)"
                    " VALUES (?, ?, vec_bit(?))",
                    [number, scope, _signs(vector)],
                )

    def nearest(self, scopes: Collection[str], vector: Matrix, limit: int) -> list[int]:
        sql = (
            f"SELECT distance, rowid FROM signs_{self.name}"
            " WHERE signs MATCH vec_bit(?) AND k = ? AND scope = ?"
        )
        signs = _signs(vector)
        rows = [row for s in scopes for row in self._index.db.execute(sql, [signs, limit, s])]
        return [number for _, number in sorted(rows)[:limit]]

    def vectors(self, passages: Iterable[int]) -> tuple[list[int], Matrix]:
        """Those of the passages that have a vector, and their vectors."""
        sql = f"SELECT passage, vector FROM vectors_{self.name} WHERE passage {IN_LIST}"
        rows = self._index.db.execute(sql, [listed(passages)]).fetchall()
        values = np.frombuffer(b"".join(row[1] for row in rows), np.float16)
        return [row[0] for row in rows], values.reshape(-1, self.embedder.dimensions).astype("f4")


def _signs(vector: Matrix) -> bytes:
    return np.packbits(vector > 0).tobytes()
