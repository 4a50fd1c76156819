"""The map's file: its format, and whether it still fits the tree."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from cortex_engine import files
from cortex_engine.code.tree import Tree
from cortex_engine.config import Config
from cortex_engine.errors import Refused
from cortex_engine.text import clean, count, one_line

NAME = "CORTEX_MEMORY.md"
HASH_LENGTH = 12

_HEADER = re.compile(r"<!-- cortex-map 1 tokens=(\d+) files=([0-9a-f]+) -->")
_SECTION = re.compile(r"^## `(.+)`\n<!-- sha256:([0-9a-f]+)( model)? -->\n?((?![-#]).*)", re.M)


@dataclass
class Section:
    path: str
    sha256: str
    purpose: str
    by_model: bool = False
    rows: list[str] = field(default_factory=list)

    def text(self) -> str:
        mark = f"<!-- sha256:{self.sha256[:HASH_LENGTH]}{' model' * self.by_model} -->"
        lines = [*filter(None, [self.written_purpose]), *(f"- {_inert(row)}" for row in self.rows)]
        return "\n".join([f"## `{self.path}`", mark, *lines]) + "\n\n"

    def is_current(self, tree: Tree) -> bool:
        source = (
            tree.read(self.path)
            if tree.holds(self.path) and ".." not in self.path.split("/")
            else None
        )
        return source is not None and hashlib.sha256(source).hexdigest().startswith(self.sha256)

    @property
    def written_purpose(self) -> str:
        return _inert(self.purpose).lstrip("-#`~ ")


@dataclass(frozen=True)
class Existing:
    tokens: int
    digest: str
    sections: dict[str, Section]
    text: str

    def central(self) -> list[Section]:
        """Those that most others use come first."""
        uses = Counter(re.findall("`([^`\n]+)`", self.text))
        return sorted(self.sections.values(), key=lambda section: -uses[section.path])


def read(tree: Tree) -> Existing | None:
    """Raises if the file is there and is not a map."""
    path = tree.root / NAME
    if not os.path.lexists(path):
        return None
    text = "" if path.is_symlink() else clean(files.read_text(path))
    if not (header := _HEADER.search(text, 0, 1000)):
        raise Refused(f"{path} is not a map that this version of Cortex wrote; move it away first")
    sections = [Section(m[1], m[2], m[4].strip(), bool(m[3])) for m in _SECTION.finditer(text)]
    return Existing(int(header[1]), header[2], {s.path: s for s in sections}, text)


def render(sections: Sequence[Section], total: int, budget: int, digest: str) -> str:
    return (
        f"# Map of the code\n<!-- cortex-map 1 tokens={budget} files={digest} -->\n\n"
        f"The {len(sections):,} most used of {count(total, 'code file')}."
        " `cortex code map` refreshes this.\n\n" + "".join(section.text() for section in sections)
    ).rstrip() + "\n"


def budget(config: Config, existing: Existing | None) -> int:
    """A map keeps its size from run to run, unless the settings name one."""
    return (
        existing.tokens
        if existing and "map.tokens" not in config.values
        else config.number("map.tokens")
    )


def digest_of(tree: Tree) -> str:
    """Changes when a code file is added or removed."""
    paths: Iterable[str] = (
        p for p in filter(tree.holds, tree.listing()) if os.path.isfile(f"{tree.root}/{p}")
    )
    return hashlib.sha256("\0".join(sorted(paths)).encode()).hexdigest()[:HASH_LENGTH]


def staleness(tree: Tree, existing: Existing) -> str:
    """What has changed since the map was written; empty if nothing has."""
    if changed := sum(not section.is_current(tree) for section in existing.sections.values()):
        return f"{count(changed, 'file')} in it changed"
    return "files were added or removed" if digest_of(tree) != existing.digest else ""


def _inert(text: str) -> str:
    """One line that starts no element and no comment."""
    return one_line(clean(text)).replace("<", "&lt;")
