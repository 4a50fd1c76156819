"""What each tool does and replies. This runs in the engine, whatever the transport."""

from collections.abc import Callable
from typing import Any

from cortex_engine.errors import InvalidInput, Refused
from cortex_engine.index.store import Entry
from cortex_engine.memory import reading
from cortex_engine.memory.draft import Draft
from cortex_engine.memory.writing import Outcome
from cortex_engine.recall import excerpt, query
from cortex_engine.text import clip, tokens
from cortex_hooks import reports
from cortex_hooks.claude import blocks, feedback
from cortex_hooks.claude.activity import Receipt
from cortex_hooks.claude.session import Session
from cortex_hooks.mcp import code_tools, schema

Json = dict[str, Any]

_SEARCH_TOKENS = 1500
_PASSAGE_TOKENS = 130
_PAGE_CHARACTERS = 12_000
_MOST_LINKS = 40


def call(session: Session, name: str, given: Json) -> str:
    arguments = schema.checked(name, given)
    if off := session.view.switched_off_by:
        raise Refused(f"the user has switched Cortex off in {off}")
    if name not in _TOOLS:
        return code_tools.call(session, name, arguments)
    reply, receipt = _TOOLS[name](session, arguments)
    session.activity.receipts.put(reply, receipt)
    return reply


def _search(session: Session, arguments: Json) -> tuple[str, Receipt]:
    text = arguments["query"]
    matches = reading.search(session.engine, session.view.scopes, text, arguments.get("limit", 5))
    if not matches:
        return "No note matches.", Receipt()
    feedback.searched(session, [match.entry for match in matches])
    wanted, muted = query.parse(text).terms, session.engine.state.muted()
    lines, room = [f"Best matches. {blocks.TRUST}"], _SEARCH_TOKENS
    for shown, match in enumerate(matches):
        passage = excerpt.focus(match.passage.text, wanted, _PASSAGE_TOKENS)
        marks = {"score": f"{match.score:.2f}"} | _marks(match.entry, match.entry.id in muted)
        lines.append(blocks.element(match.entry, passage, **marks))
        if (room := room - tokens(lines[-1])) < 0:
            lines[-1] = f"{len(matches) - shown} more left out; narrow the query."
            break
    return "\n".join(lines), Receipt()


def _get(session: Session, arguments: Json) -> tuple[str, Receipt]:
    entry = reading.find(session.engine, session.view, arguments["id"])
    note, page = reading.read(session.engine, entry), arguments.get("page", 1)
    body = "\n\n".join(filter(None, [note["description"], note["body"]]))
    pages = max(-(-len(body) // _PAGE_CHARACTERS), 1)
    if not 1 <= page <= pages:
        raise InvalidInput(f"`page` must be from 1 to {pages}")
    feedback.read(session, entry)
    text = body[(page - 1) * _PAGE_CHARACTERS : page * _PAGE_CHARACTERS]
    lines = [blocks.verbatim(entry, text, **_marks(entry, note["muted"]))]
    lines += [
        blocks.escape(clip(f"{key}: {'; '.join(note[key])}", 150))
        for key in ("when", "about", "tags", "supersedes")
        if note[key]
    ]
    lines += [f"Page {page} of {pages}; give `page` for another."] if pages > 1 else []
    return "\n".join(lines), Receipt(delivered=(entry.id,) if pages == 1 else ())


def _store(session: Session, arguments: Json) -> tuple[str, Receipt]:
    everywhere = arguments.pop("global", False)
    outcome = session.writer(by_user=False).save(Draft(everywhere=everywhere, **arguments))
    if not arguments.get("when"):
        outcome.remarks.append(
            "It has no `when` cues, so it will often be missed. Add three with memory_update."
        )
    return _changed(outcome, known_whole=True)


def _update(session: Session, arguments: Json) -> tuple[str, Receipt]:
    writer, name = session.writer(by_user=False), arguments.pop("id")
    action = arguments.pop("action", "")
    if not action and not arguments:
        raise InvalidInput("nothing to do: give an `action`, or something to change")
    if action in ("", "pin", "unpin"):
        draft = Draft(pinned=action == "pin" if action else None, **arguments)
        return _changed(writer.update(writer.find(name), draft), known_whole=bool(draft.body))
    if arguments:
        raise InvalidInput(f"`action: {action}` cannot go with `{next(iter(arguments))}`")
    if action == "restore":
        return _changed(writer.restore(name))
    if action == "forget":
        return _changed(writer.forget(writer.find(name)))
    return _changed(writer.mute(writer.find(name), action == "mute"))


def _links(session: Session, arguments: Json) -> tuple[str, Receipt]:
    entry = reading.find(session.engine, session.view, arguments["id"])
    found = reading.links_of(session.engine, session.view, entry)
    lines = []
    for key in ("links", "backlinks", "broken"):
        names = [n if isinstance(n, str) else f"{n['id']} ({n['title']})" for n in found[key]]
        more = f"; and {len(names) - _MOST_LINKS} more" if len(names) > _MOST_LINKS else ""
        lines.append(f"{key}: {'; '.join(names[:_MOST_LINKS]) or 'none'}{more}")
    return blocks.escape("\n".join(lines)), Receipt()


def _wakeup(session: Session, _: Json) -> tuple[str, Receipt]:
    text, whole = session.wakeup()
    return text, Receipt(delivered=tuple(whole))


def _marks(entry: Entry, muted: bool) -> dict[str, str]:
    marks = {"superseded-by": entry.superseded_by or "", "status": entry.status}
    marks |= {"muted": "yes" * muted, "pinned": "yes" * entry.pinned}
    return {name: value for name, value in marks.items() if value}


def _changed(outcome: Outcome, *, known_whole: bool = False) -> tuple[str, Receipt]:
    entry, action = outcome.entry, outcome.action
    lines = [f"{action.capitalize()} {entry.id} ({reports.facts(outcome)}).", *outcome.remarks]
    lines += [
        f'Similar: {other.id} "{other.title}". If the new note replaces it, supersede it:'
        f' memory_update(id="{entry.id}", supersedes=["{other.id}"]).'
        for other in outcome.similar
    ]
    receipt = Receipt(reports.announcement(outcome), (entry.id,) * known_whole)
    return blocks.escape("\n".join(lines)), receipt


_TOOLS: dict[str, Callable[[Session, Json], tuple[str, Receipt]]] = {
    "memory_search": _search,
    "memory_get": _get,
    "memory_store": _store,
    "memory_update": _update,
    "memory_links": _links,
    "memory_wakeup": _wakeup,
}
