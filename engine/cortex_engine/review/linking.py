"""Checks of the links between notes."""

from collections import defaultdict
from collections.abc import Iterator

from cortex_engine.index.entry import Entry
from cortex_engine.index.graph import LinkGraph
from cortex_engine.index.store import Index
from cortex_engine.notes import types
from cortex_engine.notes.markup import link_key
from cortex_engine.notes.note import CAPTURE
from cortex_engine.review import structure
from cortex_engine.review.findings import INFO, WARNING, Finding, Recipe, finding
from cortex_engine.text import clip, count

_MOST_RECIPES, _MOST_GUESSES, _FEW = 10, 2000, 5


def check(index: Index, graph: LinkGraph) -> Iterator[Finding]:
    yield from _broken(index, graph)
    for source, target, meanings in graph.ambiguous:
        if source.is_current:
            yield finding(
                "ambiguous-link",
                WARNING,
                [source.id, *(other.id for other in meanings[:_FEW])],
                f"[[{clip(target, 30)}]] fits {len(meanings)} notes, and leads to {meanings[0].id}",
                "Put the folder in the link.",
                about=f"{source.id} {link_key(target)}",
                recipes=[
                    _relink(source, target, other)
                    for other in meanings[:_FEW]
                    if other.level <= source.level
                ],
                target=target,
            )
    orphans = [entry for entry in graph.orphans() if _wants_links(entry)]
    linkable = [e for e in graph.entries if e.is_current and not e.is_aside and _wants_links(e)]
    yield from structure.habits(structure.ORPHAN, orphans, linkable)


def _broken(index: Index, graph: LinkGraph) -> Iterator[Finding]:
    """In a vault, a link to a note that is yet to be written is ordinary."""
    by_target: dict[tuple[str, str], list[tuple[Entry, str]]] = defaultdict(list)
    for source, target in graph.broken:
        if source.is_current and not index.by_id(target):  # or it leads to another project
            by_target[source.scope, link_key(target)].append((source, target))
    unwritten = defaultdict(list)
    for number, ((scope, key), links) in enumerate(by_target.items()):
        first, target = links[0]
        likely = graph.likely_target(first, target) if number < _MOST_GUESSES else None
        one = finding(
            "broken-link",
            WARNING if likely or not first.folder else INFO,
            list(dict.fromkeys(source.id for source, _ in links)),
            f"[[{clip(target, 30)}]] leads nowhere" + (f"; likely {likely.id}" if likely else ""),
            f"Link to {likely.id}." if likely else "Write that note, or remove the link.",
            about=f"{scope} {key}",
            recipes=[
                _relink(*link, likely)
                for link in links[:_MOST_RECIPES]
                if likely.level <= link[0].level
            ]
            if likely
            else [],
            target=target,
            likely=likely and likely.id,
        )
        if one.severity == INFO:
            unwritten[scope].append(one)
        else:
            yield one
    for scope, many in unwritten.items():
        if len(many) <= _FEW:
            yield from many
            continue
        notes = sorted({note for one in many for note in one.notes})
        detail = f"links in {scope} lead to {count(len(many), 'note')} not yet written"
        yield finding("broken-link", INFO, notes, detail, "See `cortex graph broken`.", about=scope)


def _relink(source: Entry, target: str, to: Entry) -> Recipe:
    return {"kind": "relink", "note": source.id, "target": target, "to": to.id}


def _wants_links(entry: Entry) -> bool:
    is_made = entry.origin == CAPTURE or entry.type in (types.FACT, types.TASK, types.FAILURE)
    return not (is_made or entry.pinned or entry.kind == "preference")
