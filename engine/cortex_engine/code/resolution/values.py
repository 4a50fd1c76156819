"""What a name or an expression holds, as far as the code shows. None means that it does not."""

import enum
from collections.abc import Iterable
from dataclasses import dataclass

from cortex_engine.code.codebase import Ref
from cortex_engine.code.resolution.modules import Module


class Outside(enum.Enum):
    SURELY = enum.auto()  # a library's, or built in
    INHERITED = enum.auto()  # not among a type's own members, so it may be a library base's
    LIKELY = enum.auto()  # a library gave it, but may have had it from us


@dataclass(frozen=True)
class Instance:
    type: Ref
    is_super: bool = False


@dataclass(frozen=True)
class Container:
    element: "Value"
    is_map: bool


@dataclass(frozen=True)
class Member:
    """A method as it was reached: from this type, where a subtype may override it."""

    ref: Ref
    of: Instance


@dataclass(frozen=True)
class Gives:
    """A built-in method whose result is known, such as `pop` on a list."""

    result: "Value"


Value = Ref | Module | Instance | Container | Member | Gives | Outside | None
Found = tuple[Value] | None  # None if there is no such name; otherwise what it holds


def agreed(values: Iterable[Value]) -> Value:
    """One evident type is believed beside values of which nothing is known."""
    distinct = set(values)
    if any(isinstance(value, Instance) for value in distinct):
        distinct.discard(None)
    if len(distinct) > 1 and distinct <= set(Outside):
        return Outside.LIKELY
    return distinct.pop() if len(distinct) == 1 else None
