"""Notes and their passages in the index."""

import json
import os
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sqlite_utils import Database

from cortex_engine.index import schema
from cortex_engine.index.entry import (
    FILE_TIME,
    FIRST_SIGHTING,
    FRONTMATTER,
    Entry,
    scope_of,
    shelf_of,
)
from cortex_engine.index.passages import BODY, Passage
from cortex_engine.notes import markup, types
from cortex_engine.notes.folders import BRAIN
from cortex_engine.notes.hazards import Hazard
from cortex_engine.notes.markup import link_key
from cortex_engine.notes.note import Note
from cortex_engine.text import fingerprint

_ENTRY = (
    "notes.number, id, scope, folder, relative, title, kind, origin, pinned, status, importance,"
    " dated, modified, successors, type, created, valid_from, valid_to, details, digest, shelf,"
    " dated_by"
)
_SPACE_TABLES = ("vectors", "tokens", "signs")
IN_LIST = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True)
class Stored:
    """A passage as the index holds it."""

    number: int
    note: int
    role: str
    position: int
    text: str
    terms: str


@dataclass(frozen=True)
class Reading:
    """A note file as it was just read."""

    id: str
    folder: str
    relative: str
    stamp: str
    modified: float
    note: Note
    passages: list[Passage]
    flaws: list[str]
    hazards: list[Hazard]
    is_ours: bool  # Cortex itself has just written it


class Marks(NamedTuple):
    """What indexing noticed of a note."""

    warning: str
    flaws: list[str]
    rewritten: float | None  # when another program last wrote it, if an engine saw that


def listed(values: Iterable[object]) -> str:
    """The parameter for IN_LIST."""
    return json.dumps(list(values))


def scoped(shelf: str, terms: Iterable[str]) -> list[str]:
    """Terms as the full-text table holds them. Each shelf has its own postings and counts."""
    prefix = f"{zlib.crc32(shelf.encode()):x}_"
    return [prefix + term for term in terms]


class Index:
    def __init__(self, path: Path) -> None:
        self.connections = schema.open_index(path)

    @property
    def db(self) -> Database:
        return self.connections.db

    def entries(self, where: str, parameters: Sequence[Any] = ()) -> list[Entry]:
        rows = self.db.execute(f"SELECT {_ENTRY} FROM notes {where}", parameters)
        return [Entry(*row) for row in rows]

    def by_id(self, identity: str) -> Entry | None:
        return next(iter(self.entries("WHERE id = ?", [identity])), None)

    def by_numbers(self, numbers: Iterable[int]) -> list[Entry]:
        return self.entries(f"WHERE number {IN_LIST}", [listed(numbers)])

    def in_scopes(self, scopes: Collection[str]) -> list[Entry]:
        return self.entries(f"WHERE scope {IN_LIST} ORDER BY id", [listed(scopes)])

    def standing(self, scopes: Collection[str]) -> list[Entry]:
        """Pinned notes, preferences and plans."""
        return self.entries(
            f"INDEXED BY notes_standing WHERE scope {IN_LIST}"
            " AND (pinned OR kind IN ('preference', 'plan'))",
            [listed(scopes)],
        )

    def of_type(self, scopes: Collection[str], name: str) -> list[Entry]:
        """The oldest first."""
        where = f"WHERE scope {IN_LIST} AND type = ? ORDER BY created, modified"
        return [entry.seen_from(scopes) for entry in self.entries(where, [listed(scopes), name])]

    def by_ids(self, identities: Iterable[str]) -> list[Entry]:
        return self.entries(f"WHERE id {IN_LIST}", [listed(identities)])

    def of_passages(self, numbers: Iterable[int]) -> list[Entry]:
        where = f"WHERE number IN (SELECT note FROM passages WHERE number {IN_LIST})"
        return self.entries(where, [listed(numbers)])

    def latest(self, shelf: str, limit: int) -> list[Entry]:
        order = "ORDER BY dated DESC, modified DESC LIMIT ?"
        return self.entries(f"WHERE shelf = ? {order}", [shelf, limit])

    def sizes(self) -> dict[str, int]:
        """The number of notes in each scope."""
        return dict(self.db.execute("SELECT name, notes FROM scopes WHERE notes > 0"))

    def version(self) -> int:
        """It grows with every change to a note."""
        return int(self.db.execute("SELECT total(changes) FROM scopes").fetchone()[0])

    def shelves(self, names: Collection[str]) -> dict[str, int]:
        """The number of body passages on each of these shelves that has any."""
        sql = f"SELECT name, passages FROM shelves WHERE passages > 0 AND name {IN_LIST}"
        return dict(self.db.execute(sql, [listed(names)]))

    def stamps(self, folder: str) -> dict[str, str]:
        rows = self.db.execute("SELECT relative, stamp FROM notes WHERE folder = ?", [folder])
        return {os.fsdecode(relative): stamp for relative, stamp in rows}

    def stamp(self, identity: str) -> str:
        row = self.db.execute("SELECT stamp FROM notes WHERE id = ?", [identity]).fetchone()
        return row[0] if row else ""

    def folders(self) -> set[str]:
        sql = "SELECT (SELECT folder FROM notes WHERE scope = name) FROM scopes WHERE notes > 0"
        return {name for (name,) in self.db.execute(sql)}

    def warnings(self) -> list[tuple[str, str, str]]:
        """The folder, id and fault of each note that has one."""
        return self.db.execute(
            "SELECT folder, id, warning FROM notes WHERE warning != ''"
        ).fetchall()

    def marks(self) -> dict[str, Marks]:
        rows = self.db.execute("SELECT id, warning, flaws, rewritten FROM notes")
        return {name: Marks(warning, flaws.split(), at) for name, warning, flaws, at in rows}

    def hazards(self) -> list[tuple[str, str, str, str, int]]:
        """The note, finding, check, kind and line of each."""
        sql = "SELECT id, finding, what, hazards.kind, line FROM hazards"
        return self.db.execute(f"{sql} CROSS JOIN notes WHERE number = note").fetchall()

    def passages(self, where: str, parameters: Sequence[Any]) -> list[Stored]:
        sql = f"SELECT number, note, role, position, text, terms FROM passages WHERE {where}"
        return [Stored(*row) for row in self.db.execute(sql, parameters)]

    def passage_numbers(self, notes: Iterable[int]) -> list[int]:
        sql = f"SELECT number FROM passages WHERE note {IN_LIST}"
        return [number for (number,) in self.db.execute(sql, [listed(notes)])]

    def openings(self, notes: Iterable[int], each: int = 1) -> list[Stored]:
        """The first passages of each note, in order."""
        return self.passages(
            f"note {IN_LIST} AND role = ? AND position < ? ORDER BY note, position",
            [listed(notes), BODY, each],
        )

    def put(self, reading: Reading) -> None:
        """Add or replace a note. Passages that did not change keep their vectors."""
        note, scope = reading.note, scope_of(reading.id)
        shelf = shelf_of(scope, is_aside=reading.folder == BRAIN and note.type in types.ASIDE)
        with self.connections.writing() as db:
            old = self.by_id(reading.id)
            if old and old.shelf != shelf:
                self._put_passages(old.number, old.shelf, [])
            digest = zlib.crc32(" ".join(markup.without_links(note.body).split()).encode())
            dated, dated_by = self._date(reading, digest, old)
            is_rewritten = old and not reading.is_ours and old.modified != reading.modified
            row = [
                *(old and old.number, reading.id, scope, reading.folder),
                *(os.fsencode(reading.relative), note.title, note.kind, note.origin),
                *(note.pinned, note.status, note.importance, dated),
                *(reading.modified, old and old.successors, note.type, note.created or dated),
                *(note.valid_from, note.valid_to, json.dumps(note.details) if note.details else ""),
                *(digest, shelf, dated_by, reading.stamp, note.warning, " ".join(reading.flaws)),
                reading.modified if is_rewritten else None,
            ]
            marks = ", ".join("?" * len(row))
            number = db.execute(f"REPLACE INTO notes VALUES ({marks})", row).lastrowid
            assert number is not None
            self._put_names(number, reading.id, note)
            db.conn.executemany(
                "INSERT INTO hazards VALUES (?, ?, ?, ?, ?)",
                [
                    (number, fingerprint(reading.id, h.mark), h.check, h.kind, h.line)
                    for h in reading.hazards
                ],
            )
            self._put_passages(number, shelf, reading.passages)
            self._count("scopes", "notes", scope, old is None)

    def remove(self, identity: str) -> None:
        with self.connections.writing() as db:
            if entry := self.by_id(identity):
                self._drop_names(entry.number)
                self._put_passages(entry.number, entry.shelf, [])
                self._count("scopes", "notes", entry.scope, -1)
                db.execute("DELETE FROM notes WHERE number = ?", [entry.number])

    def drop_spaces(self, but: str) -> None:
        with self.connections.writing() as db:
            for (space,) in db.execute("SELECT name FROM spaces WHERE name != ?", [but]).fetchall():
                for table in _SPACE_TABLES:
                    db.execute(f"DROP TABLE {table}_{space}")
                db.execute("DELETE FROM unembedded WHERE space = ?", [space])
                db.execute("DELETE FROM spaces WHERE name = ?", [space])

    def lessons(self, identity: str) -> list[tuple[str, str]]:
        return self.db.execute(
            "SELECT role, prompt FROM lessons WHERE note = ?", [identity]
        ).fetchall()

    def mirror_lessons(self, lessons: set[tuple[str, str, str]]) -> None:
        """Copy them from state.db. The notes whose lessons changed count as changed themselves."""
        with self.connections.writing() as db:
            present = set(db.execute("SELECT note, role, prompt FROM lessons"))
            sql = "DELETE FROM lessons WHERE note = ? AND role = ? AND prompt = ?"
            db.conn.executemany(sql, present - lessons)
            db.conn.executemany("INSERT INTO lessons VALUES (?, ?, ?)", lessons - present)
            changed = listed(note for note, _, _ in present ^ lessons)
            db.execute(f"UPDATE notes SET stamp = 'stale' WHERE id {IN_LIST}", [changed])

    def mirror_sightings(self, sightings: Iterable[tuple[str, int, float]]) -> None:
        """Copy them from state.db, for an index that is built anew."""
        with self.connections.writing() as db:
            db.execute("DELETE FROM sightings")
            db.conn.executemany("INSERT INTO sightings VALUES (?, ?, ?)", sightings)

    def _date(self, reading: Reading, digest: int, old: Entry | None) -> tuple[float, str]:
        """A checkout or a sync gives a file a new time, which makes its words no newer."""
        if written := reading.note.updated or reading.note.created:
            return written, FRONTMATTER
        sql = "SELECT digest, at FROM sightings WHERE note = ?"
        seen = (old.digest, old.dated) if old else self.db.execute(sql, [reading.id]).fetchone()
        if seen and seen[0] == digest and seen[1] < reading.modified:
            return seen[1], FIRST_SIGHTING
        return reading.modified, FILE_TIME

    def _count(self, table: str, column: str, name: str, change: int) -> None:
        self.db.execute(
            f"INSERT INTO {table} VALUES (?, ?, 1) ON CONFLICT DO UPDATE"
            f" SET {column} = {column} + excluded.{column}, changes = changes + 1",
            [name, change],
        )

    def _drop_names(self, number: int) -> None:
        for table in ("names", "links", "tags", "mentions", "hazards"):
            self.db.execute(f"DELETE FROM {table} WHERE note = ?", [number])

    def _put_names(self, number: int, identity: str, note: Note) -> None:
        self._drop_names(number)
        parts = identity.split("/")
        endings = ["/".join(parts[start:]) for start in range(len(parts))]
        names = [(name, int(name != identity)) for name in endings]
        names += [(name, 2) for name in (note.title, *note.aliases)]
        links = [(target, False) for target in note.links]
        links += [(target, True) for target in note.supersedes]
        insert = self.db.conn.executemany
        insert(
            "INSERT OR IGNORE INTO names VALUES (?, ?, ?)",
            [(link_key(name), number, rank) for name, rank in names],
        )
        insert(
            "INSERT INTO links VALUES (?, ?, ?, ?)",
            [(number, target, link_key(target), supersedes) for target, supersedes in links],
        )
        insert("INSERT INTO tags VALUES (?, ?)", [(number, tag) for tag in note.tags])
        is_log = note.type in (*types.ASIDE, types.FAILURE)
        code = [(name, True) for name in note.about]
        code += (
            [] if is_log else [(n, False) for n in markup.mentions(f"{note.title}\n{note.body}")]
        )
        insert("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)", [(number, *row) for row in code])

    def _put_passages(self, note: int, shelf: str, passages: list[Passage]) -> None:
        execute = self.db.conn.execute
        old: dict[Passage, list[int]] = {}
        sql = "SELECT number, role, text, meaning, terms FROM passages WHERE note = ?"
        for number, *fields in execute(sql, [note]).fetchall():
            old.setdefault(Passage(*fields), []).append(number)
        change = 0
        for position, passage in enumerate(passages):
            if kept := old.get(passage):
                execute("UPDATE passages SET position = ? WHERE number = ?", [position, kept.pop()])
                continue
            row = [note, passage.role, position, passage.text, passage.terms, passage.meaning]
            number = execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
            words = " ".join(scoped(shelf, passage.terms.split()))
            execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", [number, words])
            execute("INSERT INTO unembedded SELECT name, ? FROM spaces", [number])
            change += passage.role == BODY
        spaces = [name for (name,) in execute("SELECT name FROM spaces")]
        for passage, numbers in old.items():
            words = " ".join(scoped(shelf, passage.terms.split()))
            for number in numbers:
                execute(
                    "INSERT INTO words (words, rowid, terms) VALUES ('delete', ?, ?)",
                    [number, words],
                )
                execute("DELETE FROM passages WHERE number = ?", [number])
                for space in spaces:
                    execute(
                        "DELETE FROM unembedded WHERE space = ? AND passage = ?", [space, number]
                    )
                    for table in _SPACE_TABLES:
                        execute(f"DELETE FROM {table}_{space} WHERE rowid = ?", [number])
                change -= passage.role == BODY
        self._count("shelves", "passages", shelf, change)
