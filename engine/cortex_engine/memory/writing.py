"""Save, change, forget and restore notes, on behalf of a user or an agent."""

import contextlib
import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from cortex_engine.engine import Engine, View
from cortex_engine.errors import InvalidInput, NotFound, Refused, Unavailable
from cortex_engine.health import Problem
from cortex_engine.index import links
from cortex_engine.index.store import Entry
from cortex_engine.memory import reading
from cortex_engine.memory.authorship import Author
from cortex_engine.memory.draft import Draft, cleaned
from cortex_engine.notes import kinds
from cortex_engine.notes.frontmatter import Change
from cortex_engine.notes.note import AGENT, USER, Note
from cortex_engine.projects import GLOBAL
from cortex_engine.recall import query, twins
from cortex_engine.text import clean, clip, sentences

# Cosine above which two notes are pointed out as near-duplicates.
_ALIKE = 0.8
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
        title = draft.title
        if own_words and not self._author.used_the_words_of(title):
            title = clip(sentences(draft.body)[0], 18).rstrip(".")
        if not own_words and (draft.everywhere or draft.pinned):
            remarks.append(
                "Kept in this project and not pinned: only the user's own words can be global or"
                f" pinned. For that, {_QUOTE_THE_USER}."
            )
        scope = GLOBAL if draft.everywhere and own_words else self._view.project.name
        pinned = (draft.pinned and own_words) or None
        similar = self._similar(title, draft.body)
        with self._writing():
            replaced = self._replaceable(draft.supersedes, own_words)
            for twin in links.named(self._engine.index, title, [scope]):
                if twin.is_current and self._note(twin).body == draft.body:
                    return self.update(twin, replace(draft, title="", body="", pinned=pinned))
            keys: dict[str, Change] = {
                "kind": draft.kind or kinds.infer(f"{title}\n{draft.body}"),
                "created": datetime.date.today().isoformat(),
                "origin": USER if own_words else AGENT,
                "pinned": pinned,
                "status": draft.status or None,
                "when": list(draft.when) or None,
                "about": list(draft.about) or None,
                "tags": list(draft.tags) or None,
                "supersedes": [old.id for old in replaced] or None,
            }
            entry = self._indexed(self._engine.brain.create(scope, title, draft.body, keys))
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
            own_words = self._author.vouches_for(text)
            own_title = self._author.used_the_words_of(draft.title) if draft.title else True
            reworded = (bool(text) and not own_words) or not own_title
            if _stands(entry) and reworded:
                raise Refused(
                    f"{entry.id} is the user's standing word, so only their words go into it:"
                    f" {_QUOTE_THE_USER}, or store a new note"
                )
            if draft.status or draft.kind or draft.pinned is False:
                self._may_retire(entry, own_words)
            replaced = self._replaceable(draft.supersedes, own_words, entry)
            origin = AGENT if reworded else USER if draft.body else note.origin
            if draft.pinned:
                if reworded or not (origin == USER or self._author.asked_about(entry, "pin")):
                    raise Refused(
                        f'only the user can pin a note: by typing "pin {entry.id}" as a prompt,'
                        " or with `cortex pin` in a terminal outside Claude Code"
                    )
                origin = USER
            wanted: dict[str, tuple[Change, Change]] = {
                "title": (note.title, draft.title or note.title),
                "kind": (note.kind, draft.kind or note.kind),
                "status": (note.status, draft.status or note.status),
                "origin": (note.origin, origin),
                "pinned": (note.pinned, note.pinned if draft.pinned is None else draft.pinned),
                "when": _extended(note.when, draft.when),
                "about": _extended(note.about, draft.about),
                "tags": _extended(note.tags, draft.tags),
                "supersedes": _extended(note.supersedes, [old.id for old in replaced]),
            }
            changes = {key: new or None for key, (old, new) in wanted.items() if new != old}
            if text:
                changes["updated"] = datetime.date.today().isoformat()
            if not changes:
                return Outcome("unchanged", entry, remarks)
            self._engine.brain.edit(entry.relative, changes, body=draft.body, append=draft.append)
            return Outcome("updated", self._indexed(entry.relative), remarks, replaced)

    def forget(self, entry: Entry) -> Outcome:
        with self._writing():
            self._may_retire(_writable(entry), own_words=False)
            brain = self._engine.brain
            brain.forget(entry.relative)
            self._engine.keeper.refresh(brain.folder, [entry.relative])
        return Outcome("forgot", entry)

    def forgotten(self, also: str = "") -> dict[str, str]:
        """Paths of the forgotten notes in view, by id. A user may name one outside it."""
        return {
            identity: relative
            for identity, relative in self._engine.brain.forgotten().items()
            if identity.partition("/")[0] in self._view.scopes
            or "/" not in identity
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
                self._may_retire(entry, own_words=False)
                self._engine.brain.revert(entry.relative)
                return Outcome("restored", self._indexed(entry.relative))
            if not found:
                hint = reading.suggestion(name, forgotten)
                raise NotFound(f"no forgotten note is called {name!r}{hint}")
            self._engine.brain.restore(forgotten[found[0]])
            return Outcome("restored", self._indexed(forgotten[found[0]]))

    def mute(self, entry: Entry, muted: bool) -> Outcome:
        if muted:
            self._may_retire(entry, own_words=False)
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

    def _may_retire(self, entry: Entry, own_words: bool) -> None:
        if _stands(entry) and not own_words and not self._author.asked_about(entry):
            raise Refused(
                f"{entry.id} is the user's standing word. They can name it in a prompt, or run"
                f" `cortex forget {entry.id}`; to replace it, {_QUOTE_THE_USER}"
            )

    def _replaceable(
        self, names: Sequence[str], own_words: bool, by: Entry | None = None
    ) -> list[Entry]:
        entries = list(dict.fromkeys(map(self.find, names)))
        for entry in entries:
            if by and entry.id in (by.id, by.superseded_by):
                raise InvalidInput(f"{by.id} cannot supersede itself or its own successor")
            self._may_retire(entry, own_words)
        return entries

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
