"""Save, change, forget and restore notes, on behalf of a user or an agent."""

import contextlib
import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from cortex_engine.engine import Engine, View
from cortex_engine.errors import InvalidInput, NotFound, Refused, Unavailable
from cortex_engine.health import Problem
from cortex_engine.index import links
from cortex_engine.index.store import Entry, scope_of
from cortex_engine.memory import reading
from cortex_engine.memory.authorship import Author
from cortex_engine.memory.draft import Draft, cleaned
from cortex_engine.notes import kinds
from cortex_engine.notes.frontmatter import Change
from cortex_engine.notes.note import AGENT, USER, Note
from cortex_engine.projects import GLOBAL
from cortex_engine.recall import query, twins
from cortex_engine.text import clean

# Likeness in meaning above which two notes are pointed out as near-duplicates.
_ALIKE = 0.7
_QUOTE_THE_USER = "give the user's own sentence, word for word, as the text"


@dataclass
class Outcome:
    action: str  # saved, unchanged, updated, forgot, restored, muted or unmuted
    entry: Entry
    remarks: list[str] = field(default_factory=list)
    superseded: list[Entry] = field(default_factory=list)
    similar: list[Entry] = field(default_factory=list)


class Writer:
    def __init__(self, engine: Engine, view: View, author: Author) -> None:
        self._engine, self._view, self._author = engine, view, author

    def find(self, name: str) -> Entry:
        return reading.find(self._engine, self._view, name, anywhere=self._author.is_user)

    def save(self, given: Draft) -> Outcome:
        draft, remarks = cleaned(given)
        if not draft.title or not draft.body:
            raise InvalidInput("a note needs a title and a body, outside any <private> span")
        own_words = self._author.vouches_for(draft.body)
        title = self._author.title_for(draft.body, draft.title) if own_words else draft.title
        if not own_words and (draft.everywhere or draft.pinned):
            remarks.append(
                "Kept in this project and not pinned: only the user's own words can be global or"
                f" pinned. For that, {_QUOTE_THE_USER}."
            )
        scope = GLOBAL if draft.everywhere and own_words else self._view.project.name
        pinned = (draft.pinned and own_words) or None
        similar = self._similar(title, draft.body)
        with self._writing():
            replaced = self._replaceable(draft.supersedes, draft.body)
            for twin in links.named(self._engine.index, title, [scope]):
                if twin.is_current and self._note(twin).body == draft.body:
                    again = draft.body if pinned and not twin.pinned else ""
                    return self.update(twin, replace(draft, title="", body=again, pinned=pinned))
            keys: dict[str, Change] = {
                "kind": draft.kind or kinds.infer(f"{title}\n{draft.body}"),
                "created": datetime.date.today().isoformat(),
                "origin": USER if own_words else AGENT,
                "pinned": pinned,
                "status": draft.status or None,
                "when": list(draft.when) or None,
                "about": list(draft.about) or None,
                "tags": list(draft.tags) or None,
                "supersedes": self._with_predecessors(replaced) or None,
            }
            relative = self._engine.brain.create(scope, title, draft.body, keys)
            self._engine.state.start_afresh(self._engine.brain.folder.id_of(relative))
            self._engine.mirror_lessons()
            entry = self._indexed(relative)
            if scope != GLOBAL:
                self._engine.projects.mark(self._view.project, self._engine.config.brain)
        gone = {old.id for old in replaced}
        return Outcome("saved", entry, remarks, replaced, [e for e in similar if e.id not in gone])

    def append_or_save(self, draft: Draft) -> Outcome:
        """Add the body to the note with this title, or make that note."""
        scopes = [GLOBAL] if draft.everywhere else self._view.scopes
        with self._engine.write_lock:
            found = links.named(self._engine.index, clean(draft.title), scopes)
            if ours := [entry for entry in found if not entry.folder and entry.is_current]:
                entry = min(ours, key=lambda entry: entry.scope == GLOBAL)
                return self.update(entry, replace(draft, title="", body="", append=draft.body))
            return self.save(draft)

    def update(self, entry: Entry, given: Draft) -> Outcome:
        draft, remarks = cleaned(given)
        text = f"{draft.body}\n{draft.append}".strip()
        with self._writing():
            note = self._note(_writable(entry))
            replaced = self._replaceable(draft.supersedes, text, entry)
            title, origin = self._authorship(entry, note, draft)
            wanted: dict[str, tuple[Change, Change]] = {
                "title": (note.title, title),
                "kind": (note.kind, draft.kind or note.kind),
                "status": (note.status, draft.status or note.status),
                "origin": (note.origin, origin),
                "pinned": (note.pinned, note.pinned if draft.pinned is None else draft.pinned),
                "when": _extended(note.when, draft.when),
                "about": _extended(note.about, draft.about),
                "tags": _extended(note.tags, draft.tags),
                "supersedes": _extended(note.supersedes, self._with_predecessors(replaced)),
            }
            changes = {key: new or None for key, (old, new) in wanted.items() if new != old}
            if text:
                changes["updated"] = datetime.date.today().isoformat()
            if draft.body:  # the old body may have held the title, as its heading
                changes["title"] = title
            if not changes:
                return Outcome("unchanged", entry, remarks)
            self._engine.brain.edit(entry.relative, changes, body=draft.body, append=draft.append)
            return Outcome("updated", self._indexed(entry.relative), remarks, replaced)

    def forget(self, entry: Entry) -> Outcome:
        with self._writing():
            self.may_retire(_writable(entry))
            brain = self._engine.brain
            brain.forget(entry.relative)
            self._engine.keeper.refresh(brain.folder, [entry.relative])
        return Outcome("forgot", entry)

    def forgotten(self, also: str = "") -> dict[str, str]:
        """Paths of the forgotten notes in view, by id. A user may name one outside it."""
        return {
            identity: relative
            for identity, relative in self._engine.brain.forgotten().items()
            if scope_of(identity) in self._view.scopes
            or (self._author.is_user and identity == also)
        }

    def restore(self, name: str) -> Outcome:
        """Bring back a forgotten note, or the version of a note before its latest change."""
        with self._writing():
            forgotten = self.forgotten(also=name)
            ending = "/" + name.strip().removesuffix(".md").casefold()
            found = [i for i in forgotten if f"/{i}".casefold().endswith(ending)]
            if len(found) > 1:
                raise InvalidInput(f"{name!r} fits several forgotten notes: {', '.join(found)}")
            if not found and links.named(self._engine.index, name, self._view.scopes):
                entry = _writable(self.find(name))
                self.may_retire(entry)
                self._engine.brain.revert(entry.relative)
                return Outcome("restored", self._indexed(entry.relative))
            if not found:
                hint = reading.suggestion(name, forgotten)
                raise NotFound(f"no forgotten note is called {name!r}{hint}")
            brain, relative = self._engine.brain, forgotten[found[0]]
            note = brain.trash.read(relative)
            stands = note.pinned or scope_of(found[0]) == GLOBAL
            if stands and not self._author.asked_about(found[0], note.title, "restore"):
                raise Refused(f'only the user can bring that back: by typing "restore {found[0]}"')
            brain.restore(relative)
            return Outcome("restored", self._indexed(relative))

    def mute(self, entry: Entry, muted: bool) -> Outcome:
        if muted:
            self.may_retire(entry)
        self._engine.state.set_muted(entry.id, muted)
        return Outcome("muted" if muted else "unmuted", entry)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        health = self._engine.health
        with self._engine.write_lock:
            try:
                yield
            except Unavailable as error:
                remedy = "Make the brain folder writable, then save again."
                health.report("write", Problem("cannot save notes", str(error), remedy))
                raise
            health.clear("write")

    def _note(self, entry: Entry) -> Note:
        return self._engine.folder_of(entry).read(entry.relative)

    def _indexed(self, relative: str) -> Entry:
        folder = self._engine.brain.folder
        self._engine.keeper.refresh(folder, [relative])
        if entry := self._engine.index.by_id(folder.id_of(relative)):
            return entry
        raise NotFound(f"{relative} was written, then moved or changed by another program")

    def _authorship(self, entry: Entry, note: Note, draft: Draft) -> tuple[str, str]:
        """The note's title and origin after the change. Raises if the author may not make it."""
        author, text = self._author, f"{draft.body}\n{draft.append}".strip()
        if text or draft.title or draft.status or draft.kind or draft.pinned is False:
            self.may_retire(entry, text)
        title, origin = draft.title or note.title, note.origin
        if text and not author.vouches_for(text):
            origin = AGENT
        elif draft.body:
            title, origin = author.title_for(draft.body, title), USER
        elif (
            draft.title and origin == USER and author.title_for(note.body or title, title) != title
        ):
            origin = AGENT
        if _stands(entry) and origin != note.origin == USER:
            raise Refused(
                f"{entry.id} is the user's standing word, so only their words go into it:"
                f" {_QUOTE_THE_USER}, or store a new note"
            )
        if draft.pinned and not (draft.body and origin == USER):
            reworded = (text or draft.title) and not author.is_user
            if reworded or not (entry.pinned or author.asked_about(entry.id, entry.title, "pin")):
                raise Refused(
                    f'only the user can pin a note: by typing "pin {entry.id}" as a prompt,'
                    " or with `cortex pin` in a terminal outside Claude Code"
                )
        return title, USER if draft.pinned else origin

    def may_retire(self, entry: Entry, dictated: str = "") -> None:
        if _stands(entry) and not self._author.may_change(entry.id, self._note(entry), dictated):
            raise Refused(
                f"{entry.id} is the user's standing word. They can name it in a prompt, or run"
                f" `cortex forget {entry.id}`; to replace it, {_QUOTE_THE_USER}"
            )

    def _replaceable(self, names: Sequence[str], text: str, by: Entry | None = None) -> list[Entry]:
        entries = list(dict.fromkeys(map(self.find, names)))
        for entry in entries:
            if by and entry.id in (by.id, by.superseded_by):
                raise InvalidInput(f"{by.id} cannot supersede itself or its own successor")
            self.may_retire(entry, text)
        return entries

    def _with_predecessors(self, entries: list[Entry]) -> list[str]:
        """Their ids, and those of the notes they replaced, which must stay retired without them."""
        older = [old for entry in entries for old in links.superseded_by(self._engine.index, entry)]
        return list(dict.fromkeys(entry.id for entry in entries + older))

    def _similar(self, title: str, body: str) -> list[Entry]:
        text = f"{title}\n{body}"
        ranked = self._engine.rank(self._view.scopes, query.parse(text), reading.MODEL_PATIENCE)
        return [
            match.entry
            for match in ranked[:10]
            if match.entry.is_current
            and (
                match.signals.get("meaning", 0) >= _ALIKE
                or twins.is_near(text[:2000], f"{match.entry.title} {match.passage.text}")
                or twins.is_near(title, match.entry.title)
            )
        ][:3]


def _writable(entry: Entry) -> Entry:
    if entry.folder:
        raise Refused(
            f"{entry.id} is in a read-only source; mute it, or supersede it with a new note"
        )
    return entry


def _stands(entry: Entry) -> bool:
    """Whether the note reaches every conversation, or every project, as the user's word."""
    return entry.pinned or entry.scope == GLOBAL


def _extended(old: Sequence[str], more: Sequence[str]) -> tuple[Change, Change]:
    return list(old), list(dict.fromkeys([*old, *more]))
