"""What a conversation is told about the code at its start."""

from dataclasses import dataclass, field

from cortex_engine.code import stored
from cortex_engine.code.mapping import document
from cortex_engine.code.tree import Tree
from cortex_engine.errors import CortexError
from cortex_engine.text import clip
from cortex_hooks.code.access import Place

_WHEN = (
    "To find a definition, its callers or what a change affects, use code_search, code_outline,"
    " code_symbol and code_graph before reading whole files."
)
_FILES, _PURPOSE_TOKENS = 4, 16


@dataclass(frozen=True)
class Briefing:
    tree: Tree | None = None
    lines: list[str] = field(default_factory=list)
    existing: document.Existing | None = None
    stale: str = ""


def brief(place: Place) -> Briefing:
    if not (root := place.root()):
        return Briefing()
    tree = place.tree_at(root)
    try:
        existing = document.read(tree)
        stale = document.staleness(tree, existing) if existing else ""
    except CortexError:  # the name is taken by a file of the user's
        existing, stale = None, ""
    central = (
        existing.central()
        if existing
        else [document.Section(*row) for row in stored.overview(place.home, tree)]
    )
    files = [
        f"{section.path}: {clip(section.purpose, _PURPOSE_TOKENS)}"
        if section.purpose and section.is_current(tree)
        else section.path
        for section in central
        if tree.holds(section.path) and (root / section.path).is_file()
    ][:_FILES]
    lines = [_WHEN]
    if existing:
        lines.append(
            f"{document.NAME} maps the code" + (f", but is stale: {stale}." if stale else ".")
        )
    return Briefing(
        tree,
        lines + (["Central files, as they describe themselves:", *files] if files else []),
        existing,
        stale,
    )
