"""The operations behind the commands: each takes a session and JSON arguments, and returns JSON."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from cortex_engine import config
from cortex_engine.errors import Refused
from cortex_engine.index import links as link_index
from cortex_engine.memory import reading, sources
from cortex_engine.memory.draft import Draft
from cortex_engine.memory.writing import Outcome, Writer
from cortex_hooks import reports
from cortex_hooks.claude import feedback, prompts
from cortex_hooks.claude.session import Session

Json = dict[str, Any]

OPERATIONS: dict[str, Callable[..., object]] = {}


def operation(function: Callable[..., object]) -> Callable[..., object]:
    OPERATIONS[function.__name__] = function
    return function


def _writer(session: Session) -> Writer:
    """A command is the user's word, unless it was run from inside Claude Code."""
    return session.writer(by_user=not session.caller.is_inside_claude)


def _outcome(session: Session, outcome: Outcome) -> Json:
    if session.caller.is_inside_claude and (line := reports.announcement(outcome)):
        session.activity.tell_later(session.project.name, line)
    return reading.summary(session.engine, outcome.entry) | {
        "action": outcome.action,
        "remarks": outcome.remarks,
        "supersedes": [entry.id for entry in outcome.superseded],
        "similar": [{"id": entry.id, "title": entry.title} for entry in outcome.similar],
    }


@operation
def write(session: Session, draft: Json, append: bool) -> Json:
    writer = _writer(session)
    return _outcome(session, (writer.append_or_save if append else writer.save)(Draft(**draft)))


@operation
def update(session: Session, name: str, draft: Json) -> Json:
    writer = _writer(session)
    return _outcome(session, writer.update(writer.find(name), Draft(**draft)))


@operation
def forget(session: Session, name: str) -> Json:
    writer = _writer(session)
    return _outcome(session, writer.forget(writer.find(name)))


@operation
def restore(session: Session, name: str) -> Json:
    return _outcome(session, _writer(session).restore(name))


@operation
def forgotten(session: Session) -> list[str]:
    return sorted(_writer(session).forgotten())


@operation
def mute(session: Session, name: str, muted: bool) -> Json:
    writer = _writer(session)
    return _outcome(session, writer.mute(writer.find(name), muted))


@operation
def search(session: Session, query: str, limit: int, everywhere: bool) -> list[Json]:
    engine, muted = session.engine, session.engine.state.muted()
    scopes = tuple(engine.index.sizes()) if everywhere else session.view.scopes
    matches = reading.search(engine, scopes, query, limit)
    if session.caller.is_inside_claude:
        feedback.searched(session, [match.entry for match in matches])
    return [
        reading.summary(engine, match.entry)
        | {
            "muted": match.entry.id in muted,
            "score": round(match.score, 4),
            "passage": match.passage.text,
        }
        for match in matches
    ]


@operation
def read(session: Session, name: str) -> Json:
    entry = _writer(session).find(name)
    if session.caller.is_inside_claude:
        feedback.read(session, entry)
    else:
        session.engine.state.note_read(entry.id)
    return reading.read(session.engine, entry)


@operation
def links(session: Session, name: str) -> Json:
    return reading.links_of(session.engine, session.view, _writer(session).find(name))


@operation
def tags(session: Session) -> list[Json]:
    counts = link_index.tag_counts(session.engine.index, session.view.scopes)
    return [{"tag": tag, "notes": notes} for tag, notes in counts.items()]


@operation
def graph(session: Session) -> Json:
    return reading.graph(session.engine, session.view)


@operation
def notes_about(session: Session) -> dict[str, list[str]]:
    return reading.notes_about(session.engine, session.project.name)


@operation
def wakeup(session: Session) -> Json:
    text, whole = session.wakeup()
    return {"text": text, "given": whole}


@operation
def recall(session: Session, text: str, previous: str = "") -> Json:
    prompt = prompts.parse(text)
    request = prompt.request if prompt and not session.view.switched_off_by else ""
    found = session.recall(
        session.engine.request(request, session.engine.request(previous).subject)
    )
    return {
        "text": found.block,
        "given": [entry.id for entry in found.given],
        "notes": found.explanation(),
        "enabled": not session.view.switched_off_by,
    }


@operation
def why(session: Session, limit: int) -> list[Json]:
    return session.engine.state.recalls(session.project.name, limit)


@operation
def wrong(session: Session, name: str, prompt: str, undo: bool) -> Json:
    by_user = not session.caller.is_inside_claude
    if undo:
        return feedback.not_wrong(session, name, by_user=by_user)
    mark = feedback.wrong(session, name, by_user=by_user, prompt=prompt)
    if not by_user:
        session.activity.tell_later(session.project.name, f"Cortex: {reports.wrong(mark)}")
    return mark


@operation
def status(session: Session) -> Json:
    return session.status()


@operation
def switch(session: Session, on: bool) -> Json:
    engine, project = session.engine, session.project
    with engine.write_lock:
        config.put(engine.home, ("projects", project.name, "enabled"), on)
    if on and (other := engine.switched_off_by(project)):
        raise Refused(f"{project.name} lies inside {other}, which is off; run `cortex on` there")
    return {"project": project.name, "enabled": on, "path": str(project.root)}


@operation
def source_add(
    session: Session,
    path: str,
    include: list[str],
    exclude: list[str],
    name: str,
    everywhere: bool | None,
) -> str:
    engine = session.engine
    return sources.add(engine, session.project, Path(path), include, exclude, name, everywhere)


@operation
def source_remove(session: Session, name: str) -> None:
    sources.remove(session.engine, name)


@operation
def source_list(session: Session) -> list[Json]:
    return sources.describe(session.engine)


@operation
def sync(session: Session, begin: bool) -> Json:
    return sources.sync(session.engine, begin=begin, seconds=0.5)
