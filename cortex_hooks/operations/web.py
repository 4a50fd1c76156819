"""The operations that are served over TCP, as /api/NAME. No other is, and none takes a path.

A view is asked for with GET, and a deed is done with POST.
"""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from cortex_engine import access
from cortex_engine.errors import InvalidInput, NotFound
from cortex_engine.projects import GLOBAL
from cortex_engine.text import clean_within
from cortex_hooks.operations.call import Call, Json

Route = Callable[..., object]
Result = TypeVar("Result")

VIEWS: dict[str, Route] = {}
DEEDS: dict[str, Route] = {}

_LOCAL = ("code", "symbols", "symbol")
# They tell of all of a project's notes and prompts, or act on them.
_OWNERS = ("repairs", "bench", "feedback", "run", "remove", "dismiss", "approve", "undo")


def view(function: Route) -> Route:
    VIEWS[function.__name__] = function
    return function


def deed(function: Route) -> Route:
    DEEDS[function.__name__] = function
    return function


def answer(call: Call, method: str, name: str, given: Json) -> object:
    if not (function := (VIEWS if method == "GET" else DEEDS).get(name)):
        raise NotFound(f"there is no {method} /api/{name}")
    if not call.is_remote and call.caller.project not in ("", *known_projects(call)):
        raise NotFound(f"there is no project called {call.caller.project!r}")
    if name in _LOCAL:
        access.need_local("the code")
    if name in _OWNERS:
        access.need_whole("this")
    if name in _OWNERS and method == "POST":
        access.need_write()
    return called(call, f"/api/{name}", function, given)


def called(call: Call, name: str, function: Callable[..., Result], given: Json) -> Result:
    """With arguments that have yet to be checked."""
    parameters = dict(list(inspect.signature(function).parameters.items())[1:])
    if unknown := given.keys() - parameters.keys():
        raise InvalidInput(f"{name} takes no `{min(unknown)}`")
    needed = [key for key, one in parameters.items() if one.default is inspect.Parameter.empty]
    if missing := [key for key in needed if key not in given]:
        raise InvalidInput(f"{name} needs `{missing[0]}`")
    typed = {key: _typed(key, value, parameters[key].annotation) for key, value in given.items()}
    return function(call, **typed)


def known_projects(call: Call) -> set[str]:
    """Those that were worked in here, and folders of the brain that came from elsewhere."""
    engine = call.engine
    attached = {folder.name for folder in engine.folders()}
    if grant := access.limits():  # a project that has only hidden notes is not there
        names = {*grant.named, *engine.index.sizes()} - attached
    else:
        names = engine.projects.names() | (engine.index.sizes().keys() - attached) | {GLOBAL}
    return names


def _typed(key: str, value: Any, kind: type) -> object:
    """In a query, everything is text."""
    if kind is bool and value in ("true", "false", "1", "0"):
        return value in ("true", "1")
    if kind is int and isinstance(value, str) and value.isdecimal() and len(value) < 18:
        return int(value)
    if kind == list[str] and isinstance(value, list):
        return [_typed(key, item, str) for item in value]
    wanted = {bool: "true or false", int: "a whole number", str: "text", list[str]: "a list"}
    if type(value) is not (kind if kind in wanted else dict):
        raise InvalidInput(f"`{key}` must be {wanted.get(kind, 'an object')}")
    if isinstance(value, int) and not 0 <= value < 10**18:
        raise InvalidInput(f"`{key}` is out of range")
    return clean_within(value)
