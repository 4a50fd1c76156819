"""The operations of a shared brain: a server's, a connected machine's, and its owner's."""

import dataclasses

from cortex_engine import access, config
from cortex_engine.capture import handoff
from cortex_engine.errors import CortexError, InvalidInput, Refused
from cortex_engine.index import links
from cortex_engine.index.filters import Filter, start_of
from cortex_engine.memory import levels, reading
from cortex_engine.notes import types
from cortex_engine.recall import choice, query, wakeup
from cortex_engine.team import outbox, serving, tokens
from cortex_hooks.claude import afar, waking
from cortex_hooks.mcp import tools
from cortex_hooks.service import api, web
from cortex_hooks.service.api import OPERATIONS, Call, Json, operation
from cortex_hooks.service.review import for_a_person
from cortex_launcher import __version__

# Commands on one note, which go to the server if the note is there.
_FORWARDED = ("read", "links", "related", "update", "confirm", "rename", "forget", "restore")
# What a process with a scope may ask for. The rest tell of every note, or change settings.
_SCOPED = {
    *_FORWARDED,
    *("write", "forgotten", "mute", "search", "tags", "graph", "path", "survey", "review", "why"),
    *("notes_about", "wakeup", "recall", "wrong", "status", "capture", "ids"),
}
_SCOPED_FAMILIES = ("inbox_", "daily_", "diary_", "task_", "fact_", "entity_")
_MOST_MATCHES = 10


def run(call: Call, name: str, arguments: Json) -> object:
    """A command on this machine."""
    if name not in _SCOPED and not name.startswith(_SCOPED_FAMILIES):
        access.need_local("with CORTEX_SCOPE set, that command")
    if there := call.afar.name_of(arguments.get("name")):
        if name in _FORWARDED:
            return call.afar.command(name, arguments, is_agent=call.caller.is_inside_claude)
        if name == "mute":
            found = call.afar.command("read", {"name": there}, is_agent=False)
            afar.mute(call.engine, found["id"].removeprefix(reading.AFAR), arguments["muted"])
            lists: Json = {key: [] for key in ("remarks", "supersedes", "similar", "linked")}
            return {**found, **lists, "action": "muted" if arguments["muted"] else "unmuted"}
    if (
        name == "write"
        and arguments["append"]
        and (added := _append_afar(call, arguments["draft"]))
    ):
        return added
    with call.as_agent(call.caller.is_inside_claude):
        return OPERATIONS[name](call, **arguments)


def _append_afar(call: Call, draft: Json) -> object:
    """The note with that title may have moved to the server."""
    is_shared = call.afar.is_used and call.config.sharing.get(call.project.name) == config.SERVER
    title = draft.get("title", "")
    if (
        not is_shared
        or draft.get("everywhere")
        or links.named(call.engine.index, title, call.view.scopes)
    ):
        return None
    changes = {k: v for k, v in draft.items() if k not in ("title", "body")}
    arguments = {"name": title, "draft": changes | {"append": draft.get("body", "")}}
    try:
        return call.afar.command("update", arguments, is_agent=call.caller.is_inside_claude)
    except CortexError:
        return None


@web.deed
def hello(call: Call) -> Json:
    grant = access.current()
    return {
        "version": __version__,
        "who": grant and grant.who,
        "scope": grant and str(grant),
        "read_only": bool(grant and grant.read_only),
        "project": call.project.name if call.project.name in call.view.scopes else None,
        "level": access.LEVELS[max(grant.level_in(call.project.name), 0) if grant else -1],
        "notes": sum(call.note_counts().values()),
    }


@web.deed
def match(call: Call, queries: list[str], names: list[str]) -> Json:
    """The notes that pass the gate. The machine that asks chooses among them and its own."""
    engine = call.engine
    request = query.rebuilt(queries, names)
    ranked = engine.rank(call.view.scopes, request, 1)
    verdicts = choice.choose(
        engine.index, ranked, choice.Context(), engine.unshown(), _MOST_MATCHES
    )
    shown = [(m, call.show(m.entry, m.passage.text)) for m, v in verdicts if v == choice.GIVEN]
    packed = [
        serving.packed(m.entry, n.text, score=m.score, signals=m.signals) for m, n in shown if n
    ]
    return {"matches": packed}


@web.deed
def seek(call: Call, text: str, limit: int, only: Json) -> Json:
    with call.as_agent():
        found = call.search(text, limit, web.called(call, "`only`", _filter, only))
    return {
        "matches": [
            serving.packed(
                m.entry, m.passage.text, score=m.score, signals={}, row=api.found(call, m)
            )
            for m, _ in found
        ]
    }


def _filter(
    _: Call,
    kind: str = "",
    type: str = "",
    tags: list[str] = [],  # noqa: B006 - it is not changed
    since: str = "",
    until: str = "",
    as_of: str = "",
) -> Filter:
    return Filter(kind, type, tags, since, until, as_of)


@web.deed
def plan(call: Call, size: str) -> Json:
    """What a wakeup is made of."""
    if size not in wakeup.SIZES:
        raise InvalidInput(f"a wakeup is one of: {', '.join(wakeup.SIZES)}")
    parts = waking.parts(call, size)
    shared = call.engine.index.of_type([call.project.name], types.HANDOFF)
    shared = [entry for entry in shared if entry.detail("author")]
    last = handoff.told(call.engine, max(shared, key=lambda entry: entry.dated, default=None))
    return {
        "total": parts.total,
        "standing": [serving.packed(note.entry, note.text[:8000]) for note in parts.standing[:60]],
        "live": [serving.packed(note.entry, note.text[:1000]) for note in parts.live],
        "tasks": [serving.packed(task, "") for task in parts.tasks[:50]],
        "handoff": last and serving.packed(last.entry, "", parts=last.parts),
    }


@web.deed
def deliver(call: Call, key: str, draft: Json, keys: Json | None = None) -> Json:
    return serving.receive(call.engine, call.view, key, draft, keys or {})


@web.deed
def retract(call: Call, key: str) -> None:
    serving.retract(call.engine, call.view, key)


@web.deed
def tool(call: Call, name: str, arguments: Json) -> str:
    return tools.call(call, name, arguments)


@web.deed
def command(call: Call, name: str, arguments: Json, is_agent: bool = True) -> object:
    if name not in _FORWARDED:
        raise Refused(f"a server takes only these commands: {', '.join(_FORWARDED)}")
    call.caller = dataclasses.replace(call.caller, is_inside_claude=is_agent)
    with call.as_agent(is_agent):
        return web.called(call, f"the command {name}", OPERATIONS[name], arguments)


@operation
def token_add(call: Call, name: str, scope: str, read_only: bool) -> Json:
    for_a_person(call, "make a token")
    return tokens.add(call.engine, name, scope, read_only=read_only)


@operation
def token_list(call: Call) -> list[Json]:
    return tokens.listing(call.engine)


@operation
def token_revoke(call: Call, name: str) -> None:
    tokens.revoke(call.engine, name)


@operation
def token_log(call: Call, who: str, note: str, since: str, limit: int) -> list[Json]:
    known = note and call.engine.index.by_id(note)
    note = note if known or "/" in note or not note else call.author().find(note).id
    return tokens.accesses(call.engine, who, note, start_of(since) if since else 0, limit)


@operation
def classify(call: Call, name: str, level: str) -> Json:
    entry = call.author().find(name)
    if access.checked_level(level) < entry.level:
        for_a_person(call, "lower a level")
    return reading.summary(call.engine, levels.classify(call.engine, entry, level))


@operation
def share(call: Call, where: str, handoffs: bool | None, send: list[str]) -> Json:
    engine, project = call.engine, call.project.name
    if not engine.config.get("team.url"):
        raise InvalidInput("this machine is connected to no server; see `cortex connect`")
    if where or handoffs is not None or send:
        for_a_person(call, "choose what is shared")
    remarks = _limits(call) if where == config.SERVER else []
    changes = {"share": where or None, "handoffs": handoffs}
    with engine.write_lock:
        if changes := {key: value for key, value in changes.items() if value is not None}:
            config.update(engine.home, ("projects", project), changes)
    entries = [call.author().find(name) for name in send]
    for entry in entries:
        if entry.folder or entry.type not in (*types.SHARED, types.HANDOFF):
            raise Refused(f"{entry.id} stays here: sources, logs, tasks, facts and entities do")
    for entry in entries:
        engine.state.post(entry.id)
    outbox.send(engine, call.activity.link, at_once=True)
    return {
        "project": project,
        "share": engine.config.sharing.get(project, config.LOCAL),
        "handoffs": project in engine.config.shares_handoffs,
        "sent": [
            reading.AFAR + there for e in entries if (there := outbox.name_afar(engine, e.id))
        ],
        "remarks": remarks,
        "waiting": outbox.listing(engine),
    }


@operation
def greet(call: Call) -> object:
    return call.activity.link.ask(call.project, "hello", {})


def _limits(call: Call) -> list[str]:
    """What the user should know before this project's notes go to the server."""
    try:
        there = call.activity.link.ask(call.project, "hello", {}, 5)
    except CortexError as error:
        return [f"They will wait here: {error}"]
    if there["read_only"] or not there["project"]:
        return ["Your token cannot save notes in this project, so they will stay here."]
    level = there["level"]
    return [f"They will be `{level}` there: your token reaches no higher."] * (
        access.level_of(level) < access.DEFAULT
    )
