"""A fingerprint of some code that neither a move, a comment nor a formatter changes."""

import hashlib
import re
from collections.abc import Sequence

from tree_sitter import Node

from cortex_engine.code.languages import Language
from cortex_engine.code.parsing import captures

# What formatters add and remove. Grouping survives without its brackets, as the tree's own shape.
_OPTIONAL = frozenset({b",", b";", b"(", b")", b"\\", b"", b"export"})
_QUOTES = re.compile(rb"""\\?["']""")
_STRING = re.compile(rb"""(\w{0,2})("{3}|'{3}|["'`])(.*)\2""", re.S)


def shape(language: Language, source: bytes, lines: Sequence[tuple[int, int]] = ()) -> str:
    """Of the code on these ranges of lines; by default, of the whole file."""
    root = captures.parse(language, source).root_node
    nodes = [node for first, last in lines for node in _within(root, first, last)]
    parts = (_fold(node, source) for node in (nodes if lines else [root]))
    return hashlib.sha256(b" ".join(filter(None, parts))).hexdigest()[:16]


def _within(root: Node, first: int, last: int) -> list[Node]:
    found, waiting = [], [root]
    while waiting:
        node = waiting.pop()
        start, end = node.start_point.row + 1, node.end_point.row + bool(node.end_point.column)
        # Whether a parent fits as well depends on what stands beside the symbol.
        if first <= start and end <= last and node != root:
            found.append(node)
        elif start <= last and first <= end:
            waiting += reversed(node.children)
    return found


def _fold(top: Node, source: bytes) -> bytes:
    """The tokens, with brackets around each node that has several parts. Trees can be deep."""
    stack: list[tuple[list[Node], list[bytes]]] = [([top], [])]
    while True:
        waiting, parts = stack[-1]
        if not waiting:
            joined = b"(%b)" % b" ".join(parts) if len(parts) > 1 else b"".join(parts)
            stack.pop()
            if not stack:
                return joined
            stack[-1][1].extend([joined] * bool(joined))
        elif _is_remark(node := waiting.pop()):
            continue
        elif (token := _token(node, source)) is None:
            stack.append((node.children[::-1], []))
        elif token not in _OPTIONAL:
            parts.append(token)


def _token(node: Node, source: bytes) -> bytes | None:
    """None for a node that is made of others."""
    if "string" in node.type and node.type != "concatenated_string":
        return _string(node, source[node.start_byte : node.end_byte])
    if not node.child_count:
        text, parent = source[node.start_byte : node.end_byte], node.parent
        if parent and text in (b"|", b"{", b"}", b","):
            return _punctuation(text, node, parent)
        return b" ".join(text.split())
    return b"()" if [child.type for child in node.children[:2]] == ["(", ")"] else None


def _string(node: Node, text: bytes) -> bytes:
    """Whichever quotes it has. An object's key need not have any."""
    if not (found := _STRING.fullmatch(text)):
        return text
    is_key = node.parent and node.parent.type == "pair" and node.parent.child(0) == node
    lead = b"" if is_key else found[1] + (b"`" if found[2] == b"`" and b"${" in text else b"'")
    return lead + _QUOTES.sub(b"'", found[3])


def _punctuation(text: bytes, node: Node, parent: Node) -> bytes:
    if text == b",":  # it is all that makes a tuple of one
        return b"tuple" if parent.type == "tuple" and parent.named_child_count == 1 else text
    is_leading_bar = text == b"|" and parent.type == "union_type" and parent.child(0) == node
    is_arm = parent.type == "block" and parent.parent and parent.parent.type == "match_arm"
    return b"" if is_leading_bar or is_arm else text


def _is_remark(node: Node) -> bool:
    """A comment, or a docstring."""
    if node.type == "string" and (parent := node.parent):
        return parent.type in ("block", "module", "expression_statement") and (
            parent.type != "block" or bool(parent.parent and "_definition" in parent.parent.type)
        )
    return "comment" in node.type
