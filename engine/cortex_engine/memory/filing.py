"""Write a note's file and bring the index in line with it. Who may do so is decided elsewhere."""

import contextlib
import datetime
from collections.abc import Iterator, Mapping

from cortex_engine.engine import Engine
from cortex_engine.errors import NotFound, Refused, Unavailable
from cortex_engine.health import Problem
from cortex_engine.index.entry import ARCHIVED, Entry
from cortex_engine.notes import types
from cortex_engine.notes.frontmatter import Change
from cortex_engine.notes.note import Note

Keys = Mapping[str, Change]


class Clerk:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        health = self._engine.health
        with self._engine.write_lock:
            try:
                yield
            except Unavailable as error:
                remedy = "Make the brain folder writable, then save again."
                health.report("write", Problem("cannot save notes", str(error), remedy))
                raise
            health.clear("write")

    def note(self, entry: Entry) -> Note:
        return self._engine.folder_of(entry).read(entry.relative)

    def create(self, scope: str, title: str, body: str, keys: Keys, name: str = "") -> Entry:
        """In the folder of its type, if it has one."""
        engine = self._engine
        folder = f"{scope}/{types.FOLDERS.get(str(keys.get('type')), '')}".rstrip("/")
        with self.writing():
            relative = engine.brain.create(folder, name or title, {"title": title, **keys}, body)
            engine.state.start_afresh(engine.brain.folder.id_of(relative))
            engine.mirror_lessons()
            return self.indexed(relative)

    def edit(
        self, entry: Entry, changes: Keys, *, body: str = "", append: str = "", keep: bool = True
    ) -> Entry:
        """`keep` leaves the earlier text in the history. A note's age is not its file's new one."""
        with self.writing():
            note = self.note(writable(entry))
            if not (note.created or note.updated or "`created" in note.warning):
                changes = {"created": day_of(entry.created), **changes}
            self._engine.brain.edit(entry.relative, changes, body=body, append=append, keep=keep)
            return self.indexed(entry.relative)

    def archive(self, entry: Entry, into: Entry | None = None) -> Entry:
        return self.edit(entry, {"status": ARCHIVED, "folded_into": link(into) if into else None})

    def unarchive(self, entry: Entry) -> Entry:
        self._engine.state.note_read(entry.id)  # or the next dream would archive it again
        return self.edit(entry, {"status": None, "folded_into": None})

    def indexed(self, relative: str) -> Entry:
        folder = self._engine.brain.folder
        self._engine.keeper.refresh(folder, [relative])
        if entry := self._engine.index.by_id(folder.id_of(relative)):
            return entry
        raise NotFound(f"{relative} was written, then moved or changed by another program")


def writable(entry: Entry) -> Entry:
    if entry.folder:
        raise Refused(
            f"{entry.id} is in a read-only source; mute it, or supersede it with a new note"
        )
    return entry


def link(entry: Entry) -> str:
    return f"[[{entry.id}]]"


def day_of(moment: float) -> str:
    return datetime.date.fromtimestamp(moment).isoformat()


def second_of(moment: float) -> str:
    return datetime.datetime.fromtimestamp(moment).isoformat(timespec="seconds")
