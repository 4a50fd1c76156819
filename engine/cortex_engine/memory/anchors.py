"""Notes tied to code: what each is about, and whether that has changed since it was written.

The shape that the code had is kept in state.db, so read-only notes have anchors too. It is taken
when Cortex saves a note or first sees it, and again when the note is reworded or confirmed.
"""

import contextlib
import functools
import os
import re
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import astuple, dataclass, replace

from cortex_engine import access
from cortex_engine.code.locating import Locator, Target
from cortex_engine.code.tree import is_test
from cortex_engine.engine import Engine, View
from cortex_engine.errors import Unavailable
from cortex_engine.index.entry import Entry
from cortex_engine.sql import IN_LIST, listed

SAME, CHANGED, GONE, UNKNOWN = "same", "changed", "gone", "unknown"

# A note that mentions more code than this is about none of it in particular.
_MOST_MENTIONS = 8
_FEW_NOTES = 20
# The shape of what is never reported as changed: a folder, or a file that is only mentioned.
_ANY = "*"
# Ends the shape of a symbol whose name others have too: none of those is this one, changed.
_SHARED = "+"


@dataclass(frozen=True)
class Anchor:
    note: str
    name: str  # as the note spells it; empty in the row that says the note has been looked at
    path: str  # where it was last found; empty if it never was
    symbol: str
    shape: str
    digest: int  # of the note's body at the time

    @property
    def target(self) -> str:
        return str(Target(self.path, self.symbol)) or self.name


class Anchors:
    def __init__(self, engine: Engine, view: View, locator: Callable[[], Locator | None]) -> None:
        self._engine, self._view, self._project = engine, view, view.project.name
        self._make_locator = locator

    @functools.cached_property
    def _locator(self) -> Locator | None:
        """Most requests meet no anchor, and need not read the rules on what may be read."""
        return self._make_locator()

    def catch_up(self, seconds: float) -> None:
        """Anchor the notes that are new or have changed, for up to so long."""
        until, version = (
            time.monotonic() + seconds,
            (self._engine.index.version(), self._view.scopes, access.own("")),
        )
        if self._engine.anchored.get(self._project) == version:
            return
        rows = self._engine.index.db.execute(
            "SELECT id, digest, sum(is_about) FROM mentions JOIN notes ON number = note"
            f" WHERE shelf {IN_LIST} GROUP BY id, digest ORDER BY max(is_about) DESC",
            [listed(self._engine.index.shelves(self._view.scopes, aside=True))],
        )
        known = {a.note: (a.digest, a.shape) for a in self._rows("name = ''")}
        waiting = [
            note for note, digest, about in rows if known.get(note) != (digest, f"{about:.0f}")
        ]
        for entry in self._engine.index.by_ids(waiting):
            if time.monotonic() > until:
                return
            self.bind(entry, trust_index=len(waiting) > _FEW_NOTES)
        self._engine.anchored[self._project] = version

    def bind(self, entry: Entry, *, afresh: bool = False, trust_index: bool = False) -> list[str]:
        """Find what the note names. Returns the items of `about` that name nothing for sure."""
        sql = "SELECT name, is_about FROM mentions WHERE note = ?"
        names = dict(self._engine.index.db.execute(sql, [entry.number]))
        if not names or not (locator := self._locator):
            return []
        known = {a.name: a for a in self._rows("note = ?", entry.id)}
        about: list[Anchor] = []
        mentioned: list[Anchor] = []
        for name, is_about in names.items():
            old = known.get(name)
            if old and old.path and old.digest == entry.digest and not afresh:
                (about if is_about else mentioned).append(old)
            elif is_about or self._follows_mentions(entry):
                try:
                    target = self._target(locator, name, old, bool(is_about), trust_index)
                except Unavailable:
                    return []
                is_watched = target and (
                    target.symbol or (is_about and "::" not in name and target.path[-1] != "/")
                )
                shape = self._shape(locator, target, trust_index) if target and is_watched else _ANY
                if is_watched and not afresh:  # it may have been known by another name
                    same = (
                        a
                        for a in known.values()
                        if (a.target, a.digest) == (str(target), entry.digest)
                    )
                    shape = next((a.shape for a in same if a.shape != _ANY), shape)
                new = Anchor(entry.id, name, *(target or Target(""))[:2], shape, entry.digest)
                (about if is_about else mentioned).extend([new] * bool(is_about or target))
        taken = {anchor.target for anchor in about}
        mentioned = list({a.target: a for a in mentioned if a.target not in taken}.values())
        looked_at = Anchor(entry.id, "", "", "", str(len(about)), entry.digest)
        with self._engine.state.connections.writing() as db:
            sql = "DELETE FROM anchors WHERE project = ? AND note = ?"
            db.execute(sql, [self._project, entry.id])
            self._put([looked_at, *about, *mentioned * (len(mentioned) <= _MOST_MENTIONS)])
        return [anchor.name for anchor in about if not anchor.path]

    def carry_over(self, before: Entry, after: Entry) -> None:
        """The note was added to, which says nothing of whether the rest still holds."""
        self._engine.state.db.execute(
            "UPDATE anchors SET digest = ? WHERE note = ? AND digest = ? AND name != ''",
            [after.digest, after.id, before.digest],
        )

    def states(self, entry: Entry) -> list[tuple[Anchor, str]]:
        sql = "SELECT name FROM mentions WHERE note = ?"
        names = {name for (name,) in self._engine.index.db.execute(sql, [entry.number])}
        if not names:
            return []
        anchors = self._rows("note = ?", entry.id)
        is_bound = any(anchor.digest == entry.digest and not anchor.name for anchor in anchors)
        if not is_bound or any(anchor.name and not anchor.path for anchor in anchors):
            self.bind(entry)
            anchors = self._rows("note = ?", entry.id)
        return [self._checked(anchor) for anchor in anchors if anchor.name in names]

    def flag(self, entry: Entry) -> str:
        """`changed` or `gone` if any of the note's code is; otherwise empty."""
        found = {state for anchor, state in self.states(entry) if anchor.path}
        return next((state for state in (CHANGED, GONE) if state in found), "")

    def anchored(self) -> set[str]:
        """The ids of the notes that name some code."""
        return {anchor.note for anchor in self._rows("name != ''")}

    def on_paths(self, paths: Collection[str]) -> list[str]:
        """The ids of the notes that are anchored in these files."""
        return list(dict.fromkeys(a.note for a in self._rows(f"path {IN_LIST}", listed(paths))))

    def touched(self, path: str, text: str, lines: Sequence[tuple[int, int]] = ()) -> list[Entry]:
        """The notes on some lines of a file; with no lines, on the symbols that `text` names.

        Those on a symbol come first, then those on the file, then those on its folders.
        """
        for waiting in self._rows("name != '' AND path = ''"):  # its code may be there by now
            is_near = (
                os.path.basename(path) in waiting.name or waiting.name.rpartition(".")[2] in text
            )
            if is_near and (entry := self._engine.index.by_id(waiting.note)):
                self.bind(entry)
        where = f"(symbol != '' OR path {IN_LIST})"
        folders = [path[: end + 1] for end, character in enumerate(path) if character == "/"]
        found = []
        for anchor in self._rows(where, listed([path, *folders])):
            word = anchor.symbol.rpartition(".")[2]
            is_named = word in text and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))
            if not word or (is_named and self._checked(anchor)[0].path == path and not lines):
                found.append(anchor)
            elif lines and self._locator and (anchor.path == path or is_named):
                here = self._locator.at(path, (moved := self._checked(anchor)[0]).symbol)
                overlaps = any(t.first <= b and a <= t.last for t in here for a, b in lines)
                found += [anchor] * ((overlaps or (is_named and not here)) and moved.path == path)
        found.sort(key=lambda anchor: (not anchor.symbol, -len(anchor.path)))
        entries = {e.id: e for e in self._engine.index.by_ids(anchor.note for anchor in found)}
        sql = "SELECT 1 FROM mentions WHERE note = ? AND name = ?"
        return list(
            dict.fromkeys(
                entry.seen_from(self._view.scopes)
                for anchor in found
                if (entry := entries.get(anchor.note))
                and entry.scope in self._view.scopes
                and self._engine.index.db.execute(sql, [entry.number, anchor.name]).fetchone()
            )
        )

    def _follows_mentions(self, entry: Entry) -> bool:
        """In a note that every project sees, `main.py` is no clear mention."""
        shared = [source.name for source in self._engine.config.sources if not source.projects]
        return entry.scope == self._project or (bool(entry.folder) and entry.folder not in shared)

    def _target(
        self, locator: Locator, name: str, old: Anchor | None, is_about: bool, trust_index: bool
    ) -> Target | None:
        found = locator.find(name, trust_index=trust_index)
        if not found and old and old.path:
            moved = self._checked(old)[0]
            found = locator.at(moved.path, moved.symbol)[:1]
        if not is_about:
            # A plain word is a clear mention only of something that is called or built.
            found = [t for t in found if t.kind != "variable" or re.search(r"_|[a-z][A-Z]", name)]
            found = [t for t in found if not t.path.endswith("/")]
        found = [target for target in found if not is_test(target.path)] or found
        return found[0] if len(found) == 1 else None

    def _shape(self, locator: Locator, target: Target, trust_index: bool) -> str:
        try:
            name = target.symbol or f"./{os.path.basename(target.path)}"
            is_alone = len(locator.find(name, trust_index=trust_index)) == 1
        except Unavailable:
            is_alone = False
        return locator.shape(target) + _SHARED * (not is_alone)

    def _checked(self, anchor: Anchor) -> tuple[Anchor, str]:
        """The anchor, at the place to which its code has moved, and its state."""
        locator = self._locator
        if not locator or not locator.may_read(anchor.path):
            return anchor, UNKNOWN
        if not anchor.path:
            return anchor, GONE
        found = here = locator.at(anchor.path, anchor.symbol)[:1]
        with contextlib.suppress(Unavailable):
            name = anchor.symbol.rpartition(".")[2] or f"./{os.path.basename(anchor.path)}"
            found = found or locator.find(name)
            same = [t for t in found if anchor.shape.rstrip(_SHARED) in (_ANY, locator.shape(t))]
            # Changed as well as moved, it is known only by its whole name.
            alike = same or [
                t
                for t in found
                if t.symbol == anchor.symbol and is_test(t.path) == is_test(anchor.path)
            ]
            if not same and (len(alike) != 1 or (not here and anchor.shape.endswith(_SHARED))):
                return anchor, GONE
            if (
                moved := replace(anchor, path=alike[0].path, symbol=alike[0].symbol)
            ) != anchor and len(alike) == 1:
                self._put([anchor := moved])
            return anchor, SAME if same else CHANGED
        return anchor, UNKNOWN

    def _rows(self, where: str, *values: str) -> list[Anchor]:
        columns = "note, name, path, symbol, shape, digest"
        sql = f"SELECT {columns} FROM anchors WHERE project = ? AND {where}"
        return [
            Anchor(*row) for row in self._engine.state.db.execute(sql, [self._project, *values])
        ]

    def _put(self, anchors: Iterable[Anchor]) -> None:
        with self._engine.state.connections.writing() as db:
            rows = [(self._project, *astuple(anchor)) for anchor in anchors]
            db.conn.executemany("REPLACE INTO anchors VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
