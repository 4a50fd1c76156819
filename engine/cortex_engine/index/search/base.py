"""What the index asks of a database's own means of search."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from cortex_engine.sql import Store


class Search(Protocol):
    """Passages go by their numbers. `among` keeps a search to some of them."""

    @property
    def store(self) -> Store: ...

    @property
    def vector_trouble(self) -> str:
        """Why vectors cannot be searched; empty if they can."""

    def prepare(self, tables: str, version: int) -> None:
        """Make these tables and its own, in place of any of another version."""

    def add_words(self, passages: Sequence[tuple[int, list[str]]]) -> None: ...

    def drop_words(self, passages: Sequence[tuple[int, list[str]]]) -> None: ...

    def counts(self, terms: Sequence[str]) -> dict[str, int]:
        """In how many passages each term occurs, of those that occur at all."""

    def by_words(
        self, terms: Sequence[str], total: int, limit: int, among: Sequence[int] | None
    ) -> list[int]:
        """The best by BM25, of `total` passages that could have the terms."""

    def add_space(self, space: str, bits: int) -> None:
        """Make the table signs_SPACE, in which a passage is `rowid`."""

    def add_signs(self, space: str, passages: Sequence[tuple[int, str, bytes]]) -> None:
        """Each with its shelf."""

    def by_signs(
        self,
        space: str,
        shelves: Mapping[str, int],
        signs: bytes,
        limit: int,
        among: Sequence[int] | None,
    ) -> list[tuple[float, int]]:
        """The distance and number of the nearest. Each shelf comes with its size."""
