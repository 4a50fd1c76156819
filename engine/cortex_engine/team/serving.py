"""The server's side: which project a caller means, notes for a prompt, and notes that arrive."""

import re
from dataclasses import asdict, replace
from typing import Any

from cortex_engine import access
from cortex_engine.access import Grant
from cortex_engine.engine import Engine, View
from cortex_engine.errors import InvalidInput, NotFound, Refused
from cortex_engine.index.entry import Entry
from cortex_engine.memory import reading
from cortex_engine.memory.draft import Draft, cleaned
from cortex_engine.memory.filing import Clerk, Keys
from cortex_engine.notes import types
from cortex_engine.notes.note import AGENT, CAPTURE, USER
from cortex_engine.projects import GLOBAL, Project
from cortex_engine.redaction import redact
from cortex_engine.text import clean, fingerprint, one_line, slug

Json = dict[str, Any]

_NO_PROJECT = "-"
_PLAIN_KEYS = ("description", "created", "updated", "importance", "branch", "error")


def project_for(engine: Engine, grant: Grant, name: str, remote: str, folder: str) -> Project:
    """By its `name`; or by its git `remote`, or else its name on the caller's machine.

    Nothing tells a project that is out of reach from one that does not exist.
    """
    sources = {one.name for one in engine.folders()}
    if name:
        if grant.level_in(name) < 0 or name in sources or not re.fullmatch(r"\w[\w-]{0,99}", name):
            raise NotFound(f"there is no project called {name!r} in your scope")
    elif remote or folder:
        name = _by_remote(engine, grant, remote, folder, sources)
    else:
        name = next((one for one in grant.named if one not in sources), GLOBAL)
    nowhere = engine.home / "nowhere"
    found = engine.projects.named(name, nowhere)
    return replace(found, root=nowhere, remote=found.remote or remote)


def _by_remote(engine: Engine, grant: Grant, remote: str, folder: str, taken: set[str]) -> str:
    remotes = engine.projects.remotes(engine.config.brain)
    if known := next((name for name, its in remotes.items() if remote and remote in its), ""):
        return known if grant.level_in(known) >= 0 else _NO_PROJECT
    names = [name for name in map(slug, (remote.rpartition("/")[2], folder)) if name]
    names.sort(key=lambda name: name not in grant.named)
    names += [f"{name}-{fingerprint(remote)[:4]}" for name in names]
    free = (name for name in names if not remotes.get(name) and name not in (*taken, GLOBAL))
    return next((name for name in free if grant.level_in(name) >= 0), _NO_PROJECT)


def packed(entry: Entry, text: str, **more: object) -> Json:
    """A note as another machine needs it, to show it like one of its own."""
    fields = asdict(entry)
    for own in ("number", "raw_relative", "shelf", "digest"):
        del fields[own]
    return {"entry": fields, "text": text, **more}


def receive(engine: Engine, view: View, key: str, draft: Json, keys: Json) -> Json:
    """Save a note, once however often it comes. If it has changed meanwhile, it is replaced."""
    grant, clerk, state = access.current(), Clerk(engine), engine.state
    if not grant or not re.fullmatch(r"\w{16,64}", key):
        raise InvalidInput("a note comes with a token, and a `key` of 16 to 64 letters and digits")
    key, project = fingerprint(view.project.name) + key, view.project
    note, wanted = _checked(engine, view, draft, keys)
    wanted = {**wanted, "author": grant.who, "key": fingerprint(key)}

    def expect(identity: str) -> None:
        state.db.execute("REPLACE INTO received VALUES (?, ?, 0)", [key, identity])

    with clerk.writing():
        sql = "SELECT note, is_whole FROM received WHERE key = ?"
        identity, is_whole = state.db.execute(sql, [key]).fetchone() or ("", False)
        # A server that was killed may have written the file, and no more.
        if identity and not is_whole and _bears(engine, identity, fingerprint(key)):
            engine.keeper.refresh(engine.brain.folder, [f"{identity}.md"])
            is_whole = True
        if not is_whole:
            identity = clerk.create(project.name, note.title, note.body, wanted, before=expect).id
            engine.projects.adopt(project, engine.config.brain)
        elif (old := engine.index.by_id(identity)) and keys.get("again"):
            kept = {key: value for key, value in wanted.items() if key != "classification"}
            clerk.edit(old, {**kept, "title": note.title}, body=note.body, keep=not old.is_aside)
        state.db.execute("UPDATE received SET is_whole = 1 WHERE key = ?", [key])
    return {"id": identity}


def _bears(engine: Engine, identity: str, mark: str) -> bool:
    folder = engine.brain.folder
    return bool(folder.stamp(f"{identity}.md")) and mark in folder.text(f"{identity}.md")


def _checked(engine: Engine, view: View, draft: Json, keys: Json) -> tuple[Draft, Keys]:
    note, kind = cleaned(Draft.from_json(draft))[0], keys.get("type", "")
    if not note.title or not note.body or kind not in (*types.SHARED, types.HANDOFF):
        raise InvalidInput("a note needs a title, a body, and a type that is shared")
    if view.project.name == GLOBAL and keys.get("origin") != USER:
        raise Refused("only a user's own words can be global")
    replaced = []
    for name in note.supersedes:
        try:
            replaced.append(reading.find(engine, view, name))
        except (NotFound, InvalidInput):
            continue  # it has gone since, which is as good
    origin = keys.get("origin") if keys.get("origin") in (USER, CAPTURE) else AGENT
    lists = {name: tuple(getattr(note, name)) for name in ("when", "about", "tags", "aliases")}
    plain = {
        name: one_line(redact(clean(str(keys.get(name) or "")[:1000]))) for name in _PLAIN_KEYS
    }
    wanted = {"kind": note.kind, "type": kind, "origin": origin, "status": note.status, **plain}
    wanted |= {**lists, "pinned": bool(note.pinned), "classification": note.classification}
    wanted["supersedes"] = tuple(old.id for old in replaced if origin == USER or not old.pinned)
    return note, {name: value or None for name, value in wanted.items()}
