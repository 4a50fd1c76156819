"""What the variables and fields of a file are declared as, or given."""

import bisect
from collections.abc import Iterator

from tree_sitter import Tree

from cortex_engine.code import facts
from cortex_engine.code.facts import TOP, UNKNOWN, Binding
from cortex_engine.code.languages import Language
from cortex_engine.code.parsing import captures, chains
from cortex_engine.code.parsing.captures import Captures
from cortex_engine.code.parsing.definitions import Definitions

_SELVES = ("self.", "this.", "$this.", "cls.")
_VALUES = {"bind.value": "", "bind.each": f".{facts.ITERATED}", "bind.entered": f".{facts.ENTERED}"}


def bindings(language: Language, tree: Tree, source: bytes) -> Iterator[Binding]:
    found = captures.matches(language, tree, for_bindings=True)
    definitions = Definitions(found["definition"], source)
    blocks = sorted(
        (*node.byte_range, node.start_point.row + 1, node.end_point.row + 1)
        for node in captures.nodes(found, "block")
    )
    defined = {one.name.start_byte for one in definitions.all if one.kind != "variable"}
    for captured in found["bind"]:
        node = (captured.get("bind") or captured["bind.field"])[0]
        if node.start_byte in defined:  # `const retry = () => …` is a function, not a variable
            continue
        name = chains.expression(node, source) if node.is_named else node.type
        name = f"self.{name}" if "bind.field" in captured else name
        if "." in name:
            if name.count(".") > 1 or not name.startswith(_SELVES):
                continue
            name = name[name.index(".") :]  # a field: `.orders`
        line, (chain, is_declared) = node.start_point.row + 1, _value(captured, source)
        lines = _innermost(blocks, node.start_byte)
        if within := captured.get("bind.within"):  # a test has narrowed its type
            lines = line, within[0].end_point.row + 1
            if not is_declared or captured["bind.type"][0].type == "tuple":
                continue
        scope = definitions.scope_at(node.start_byte)
        if name == "exports" and scope != TOP:  # the assignment is itself the definition
            scope = definitions.all[scope].parent
        yield Binding(name, chain, is_declared, line, scope, *lines)
    for node in captures.nodes(found, "returned"):
        scope = definitions.scope_at(node.start_byte)
        # Not what a lambda inside the function returns.
        if (
            scope != TOP
            and _innermost(blocks, node.start_byte)[0]
            <= definitions.all[scope].name.start_point.row + 1
        ):
            yield Binding(
                facts.RETURNED,
                chains.of([node], source),
                False,
                node.start_point.row + 1,
                scope,
                0,
                0,
            )


def _value(captured: Captures, source: bytes) -> tuple[str, bool]:
    """Its chain, and whether that is a declared type."""
    for declared in captured.get("bind.type", ()):
        if (chain := chains.annotation(chains.text(declared, source))) != UNKNOWN:
            return chain, True
    for label, step in _VALUES.items():
        if nodes := captured.get(label):
            return chains.of(nodes, source) + step, False
    return UNKNOWN, False


def _innermost(blocks: list[tuple[int, int, int, int]], byte: int) -> tuple[int, int]:
    """The lines of the smallest block around the byte, of the last few that start before."""
    end = bisect.bisect_right(blocks, (byte + 1,))
    for _, last_byte, first, last in reversed(blocks[max(end - 20, 0) : end]):
        if byte < last_byte:
            return first, last
    return 0, 0
