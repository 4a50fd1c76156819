"""Where a file or symbol that a note names is now. It reads the disk, and changes no index."""

import functools
import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from cortex_engine import files
from cortex_engine.code import stored
from cortex_engine.code.facts import EXTENSION, Symbol
from cortex_engine.code.languages import Language, language_of
from cortex_engine.code.tree import Tree, is_test, is_written_by_hand

_MOST_FILES = 12  # in which one name is looked for
_SEARCH_SECONDS = 2
# They hold no symbols, but have a grammar by which a change is told from a reformatting.
_DATA = {
    extension: Language(name, extension, "")
    for name, extensions in {
        "json": "json",
        "yaml": "yaml yml",
        "toml": "toml",
        "css": "css",
    }.items()
    for extension in extensions.split()
}


class Target(NamedTuple):
    path: str  # a folder's ends in a slash
    symbol: str = ""
    first: int = 0
    last: int = 0
    kind: str = ""

    def __str__(self) -> str:
        return f"{self.path}::{self.symbol}" if self.symbol else self.path


class Locator:
    def __init__(self, home: Path, tree: Tree, seconds: float = _SEARCH_SECONDS) -> None:
        """Git is given `seconds` for each search; past that, Unavailable is raised."""
        self.tree, self._home, self._seconds = tree, home, seconds

    def may_read(self, path: str) -> bool:
        return not self.tree.is_denied(f"{self.tree.root}/{path}")

    def at(self, path: str, symbol: str = "") -> list[Target]:
        """In that very place. Overloads make several."""
        full = self.tree.root / path
        if not self.may_read(path):
            return []
        if not symbol:
            name = path.rstrip("/") + "/" * os.path.isdir(full)
            return [Target(name)] if os.path.exists(full) else []
        return [one for one in self.symbols_in(path) if one.symbol == symbol]

    def symbols_in(self, path: str) -> list[Target]:
        return [
            Target(path, s.qualified, s.start, s.end, s.kind)
            for s in (_symbols(*self._version(path)) if self.tree.holds(path) else ())
            if s.kind != EXTENSION
        ]

    def shape(self, target: Target) -> str:
        spans = tuple((t.first, t.last) for t in self.at(target.path, target.symbol) if t.symbol)
        return _shape(*self._version(target.path), spans)

    def find(self, name: str, *, trust_index: bool = False) -> list[Target]:
        """All that the name could mean: any ending of `path::Class.method`, or a path."""
        place, separator, symbol = name.strip().removesuffix("()").partition("::")
        if separator and not re.search(r"[./]", place):
            place, symbol = "", f"{place}.{symbol}"
        elif not separator:
            if found := self.paths(re.sub(r":\d+(?:-\d+)?$", "", place)):
                return [target for path in found for target in self.at(path)]
            place, symbol = "", place
        symbol = symbol.replace("::", ".")
        if not re.fullmatch(r"[\w$.]+[?!]?", symbol) or (not place and language_of(symbol)):
            return []
        paths = self.paths(place) if place else self._defining(symbol, trust_index)
        if place and not language_of(place):  # its symbols are unknown, so the file stands for them
            return [target for path in paths for target in self.at(path)]
        found_symbols = [
            target
            for path in paths[:_MOST_FILES]
            for target in self.symbols_in(path)
            if f".{path.rpartition('.')[0].replace('/', '.')}.{target.symbol}".endswith(
                f".{symbol}"
            )
        ]
        exact = [target for target in found_symbols if place and target.symbol == symbol]
        # A constructor that bears its class's name is not what that name means.
        best = exact or [t for t in found_symbols if t.kind != "constructor"] or found_symbols
        return list({str(target): target for target in best}.values())

    def paths(self, name: str) -> list[str]:
        path = os.path.relpath(self.tree.root / name.replace("\0", ""), self.tree.root)
        if path.startswith("../") or path in (".", ".."):
            return []
        if os.path.exists(self.tree.root / path):
            return [path]
        if not re.search(r"[./]", name):
            return []
        return [
            other
            for other in self._by_name.get(os.path.basename(path), ())
            if other.endswith(f"/{path}")
        ]

    @functools.cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.tree.listing(seconds=self._seconds):
            found.setdefault(os.path.basename(path), []).append(path)
        return found

    def _defining(self, symbol: str, trust_index: bool) -> list[str]:
        """The index may be behind the disk, or not there yet; then git is asked for the word."""
        word = symbol.rpartition(".")[2]
        indexed = stored.defining(self._home, self.tree, word)
        paths = [p for p in indexed or () if len(indexed or ()) > _MOST_FILES or self._has(p, word)]
        if not paths and not (trust_index and indexed is not None) and self.tree.is_git:
            found = self.tree.git(
                *("grep", "-Ilzw", "--untracked", "-F", "-e", word), seconds=self._seconds, also=1
            )
            paths = list(filter(self.tree.holds, os.fsdecode(found).split("\0")))
        return sorted(paths, key=is_test) if len(paths) <= 4 * _MOST_FILES else []

    def _has(self, path: str, word: str) -> bool:
        return any(one.symbol.rpartition(".")[2] == word for one in self.symbols_in(path))

    def _version(self, path: str) -> tuple[Path, str, str]:
        return self.tree.root, path, files.stamp(self.tree.root / path)


def _source(root: Path, path: str) -> bytes:
    return Tree(root, lambda _: False).read(path) or b""


@functools.lru_cache(32)
def _symbols(root: Path, path: str, _stamp: str) -> list[Symbol]:
    source, language = _source(root, path), language_of(path)
    if not (source and language and is_written_by_hand(source)):
        return []
    from cortex_engine.code.parsing.extract import extract

    return extract(language, source).symbols


@functools.lru_cache(1024)
def _shape(root: Path, path: str, _stamp: str, spans: tuple[tuple[int, int], ...]) -> str:
    source, language = _source(root, path), language_of(path) or _DATA.get(path.rpartition(".")[2])
    if not (source and language):
        return hashlib.sha256(b" ".join(source.split())).hexdigest()[:16]
    from cortex_engine.code.parsing.shapes import shape

    return shape(language, source, spans)
