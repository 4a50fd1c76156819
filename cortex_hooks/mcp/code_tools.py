"""The `code_*` tools: each is one of the queries, run in a child of the engine."""

from typing import Any

from cortex_engine.errors import InvalidInput
from cortex_hooks.claude.session import Session
from cortex_hooks.code import job

Json = dict[str, Any]

# For each query of code_graph and code_audit: the arguments that it needs, and those it may have.
_TAKES = {
    "callers": ({"name"}, set()),
    "callees": ({"name"}, set()),
    "chain": ({"name", "to"}, set()),
    "impact": (set(), {"name", "since"}),
    "dead": (set(), {"path"}),
    "cycles": (set(), {"path"}),
    "duplicates": (set(), {"path"}),
    "breaking": (set(), {"path", "since"}),
}
_QUERY_OF = {"code_search": "search", "code_outline": "outline", "code_symbol": "get"}


def call(session: Session, tool: str, arguments: Json) -> str:
    arguments = {key: value for key, value in arguments.items() if value != "" or key == "query"}
    query = _QUERY_OF.get(tool) or arguments.pop("ask")
    needed, optional = _TAKES.get(query) or (
        {"outline": {"path"}, "get": {"name"}}.get(query, set()),
        set(arguments),
    )
    if missing := sorted(needed - arguments.keys()):
        raise InvalidInput(f"{query} needs `{missing[0]}`")
    if spare := sorted(arguments.keys() - needed - optional - {"repo", "page"}):
        raise InvalidInput(f"{query} takes no `{spare[0]}`")
    return job.ask(session.place, query, arguments)
