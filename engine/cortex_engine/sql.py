"""What the index and the state ask of a database. SQLite and PostgreSQL both provide it.

Statements are in the SQL that the two share, with `?` for a parameter and 0 or 1 for a truth.
Beyond that, `postgres` understands `IN_LIST`, `REPLACE INTO t VALUES`, SQLite's column types, and
its hints to the planner.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

IN_LIST = "IN (SELECT value FROM json_each(?))"


class Listed(str):
    """The parameter for IN_LIST."""

    __slots__ = ()


def listed(values: Iterable[object]) -> Listed:
    return Listed(json.dumps(list(values)))


def marks(row: Sequence[object]) -> str:
    return ", ".join("?" * len(row))


class Db(Protocol):
    @property
    def conn(self) -> Any:
        """It has `execute` and `executemany`."""

    def execute(self, sql: str, parameters: Any = ...) -> Any: ...


class Store(Protocol):
    """Each thread has a connection of its own."""

    @property
    def db(self) -> Db: ...

    def writing(self) -> AbstractContextManager[Db]:
        """A transaction. There is one writer at a time, among all processes."""

    def snapshot(self) -> AbstractContextManager[None]: ...

    def version(self) -> int:
        """Of the tables; 0 if there are none."""

    def upgrade(self, script: str, version: int) -> None:
        """Run the statements, unless another process has got to that version first."""

    def tables(self) -> list[str]: ...

    def after_copy(self) -> None:
        """Rows have come with their numbers, so new ones must go on from there."""

    def close(self) -> None: ...
