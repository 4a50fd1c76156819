"""Turn the new steps of a conversation into notes, each of them once."""

import hashlib
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from cortex_engine.capture import failures, handoff, revisions, statements, steps
from cortex_engine.capture.conversation import Conversation
from cortex_engine.capture.failures import Remedy
from cortex_engine.capture.register import Listing, Register
from cortex_engine.capture.statements import Statement
from cortex_engine.errors import InvalidInput, Refused, Unreadable
from cortex_engine.health import log
from cortex_engine.memory import inbox
from cortex_engine.memory.draft import Draft
from cortex_engine.memory.filing import day_of, second_of
from cortex_engine.memory.writing import Outcome, Writer
from cortex_engine.notes import types
from cortex_engine.notes.frontmatter import Change
from cortex_engine.notes.note import CAPTURE
from cortex_engine.projects import GLOBAL
from cortex_engine.text import clip


@dataclass(frozen=True)
class Find:
    """Something worth a note. In a dry run, nothing has come of it."""

    what: str  # statement, inbox, failure or handoff
    text: str
    outcome: Outcome | None


class Recorder:
    """`writer` writes as the user: a statement is their own typed sentence."""

    def __init__(self, writer: Writer, listing: Listing, *, dry_run: bool = False) -> None:
        self._writer, self._listing, self._dry_run = writer, listing, dry_run
        self._engine, self._register = writer.engine, Register(writer.engine.state)
        self.conversation = Conversation.from_json(listing.record)
        self._said: list[tuple[float, steps.Said]] = []
        self._remedies: list[tuple[float, Remedy]] = []

    def follow(self, moments: Iterable[steps.Moment]) -> None:
        for moment in moments:
            found = self.conversation.follow(moment, self._listing.worktree)
            self._remedies += [(moment.at, remedy) for remedy in found]
            if isinstance(moment.step, steps.Said) and moment.step.typed:
                self._said.append((moment.at, moment.step))

    def finds(self) -> Iterator[Find]:
        """The hand-off comes first: the next conversation may be waiting for it."""
        settings = self._engine.config
        if settings.get("capture.handoffs") and not self.conversation.is_trivial:
            yield from self._handoff()
        for at, said in self._said if settings.get("capture.statements") else ():
            for statement in statements.find(said.typed):
                yield from self._once(f"{said.key} {statement.text}", at, statement)
        for at, remedy in self._remedies if settings.get("capture.failures") else ():
            yield from self._once(f"{self._listing.project} {remedy}", at, remedy)

    def _handoff(self) -> Iterator[Find]:
        title = handoff.title_of(self.conversation)
        if self._dry_run:
            yield from [Find("handoff", title, None)] * (not self._listing.note)
        elif entry := handoff.write(self._engine, self._listing, self.conversation):
            self._engine.projects.mark(self._writer.view.project, self._engine.config.brain)
            yield Find("handoff", title, Outcome("saved", entry))

    def _once(self, name: str, at: float, found: Statement | Remedy) -> Iterator[Find]:
        """What was captured and then forgotten does not come back, even from a fork."""
        key = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:24]
        if self._register.is_captured(key):
            return
        try:
            find = (
                self._remedy(found, at) if isinstance(found, Remedy) else self._statement(found, at)
            )
        except (InvalidInput, Refused, Unreadable) as error:  # it would fail every time
            log.warning("something was not captured: %s", error)
            find = None
        if not self._dry_run:
            self._register.mark_captured(key)
        yield from [find] if find else []

    def _statement(self, statement: Statement, at: float) -> Find | None:
        known = revisions.compare(self._writer, statement)
        if known.said_in and (statement.is_doubtful or known.said_in.type != types.INBOX):
            return None
        # A change to something that is given to prompts cannot wait in the inbox.
        is_doubtful = statement.is_doubtful and all(e.type == types.INBOX for e in known.outdated)
        if statement.is_faint and is_doubtful:
            return None
        what = "inbox" if is_doubtful else "statement"
        if self._dry_run:
            return Find(what, statement.text, None)
        earlier = [entry for entry in known.outdated if entry.dated <= at + 1 or _is_live(at)]
        later = [entry for entry in known.outdated if entry not in earlier]
        keys = self._keys(at) | {"status": "superseded" if later else None}
        if is_doubtful:
            keys["supersedes"] = [entry.id for entry in earlier] or None
            source = f"a prompt on {day_of(at)}"
            outcome = inbox.put(self._writer, statement.text, source, statement.title, keys)
        else:
            earlier += [known.said_in] if known.said_in else []
            # In one project, a change of a global note would leave it standing in the others.
            everywhere = statement.is_personal or any(
                e.scope == GLOBAL and not statement.is_local for e in earlier
            )
            kind = "preference" if statement.is_order else "fact"
            names = [entry.id for entry in earlier]
            cues = [cue for entry in earlier for cue in self._writer.clerk.note(entry).when][:6]
            draft = Draft(statement.title, statement.text, kind=kind, when=cues, supersedes=names)
            pinned = any(entry.pinned for entry in earlier)
            outcome = self._writer.save(
                replace(draft, everywhere=everywhere, pinned=pinned), keys, statement.name
            )
            outcome.similar = known.conflicting
        return Find(what, statement.text, outcome)

    def _remedy(self, remedy: Remedy, at: float) -> Find | None:
        known = [
            entry
            for entry in self._engine.index.of_type([self._listing.project], types.FAILURE)
            if entry.may_be_given and failures.is_same_error(entry.detail("error"), remedy.error)
        ]
        if known:
            return None
        if self._dry_run:
            return Find("failure", remedy.body, None)
        keys = self._keys(at) | {"type": types.FAILURE, "origin": CAPTURE, "error": remedy.error}
        draft = Draft(remedy.title, remedy.body, kind="insight")
        return Find("failure", remedy.body, self._writer.save(draft, keys, clip(remedy.error, 10)))

    def _keys(self, at: float) -> dict[str, Change]:
        return {"created": second_of(at), "session": self._listing.id}


def _is_live(at: float) -> bool:
    return time.time() - at < 60
