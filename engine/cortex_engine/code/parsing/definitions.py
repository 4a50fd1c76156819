"""The symbols of a file: how they nest, where they start, and what documents them."""

import bisect
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from tree_sitter import Node

from cortex_engine.code.facts import EXTENSION, TOP, TYPES, Symbol
from cortex_engine.code.languages import Language
from cortex_engine.code.parsing import chains, comments
from cortex_engine.code.parsing.captures import Captures

_LONGEST_SIGNATURE = 1200
# Nodes that hold one definition and belong to it, and nodes that stand before one.
_WRAPPERS = frozenset(
    {"decorated_definition", "export_statement", "template_declaration", "expression_statement"}
    | {"lexical_declaration", "variable_declaration", "ambient_declaration"}
    | {"type_declaration", "const_declaration", "var_declaration"}
)
_ATTRIBUTES = frozenset({"attribute_item", "decorator", "annotation", "marker_annotation"})
_MARK = re.compile(
    r"""^\s*(?:@(?!interface)|#?\[)([\w.:]+)(?:\((?:"[^"]*"|\([^()]*\)|[^()])*\))?\]?"""
)
_REMARK = re.compile(r"(?m)(?:^|\s)(?:#|//) .*")
_PROPERTY = re.compile(r"property\b|\.(?:setter|deleter)\b")


@dataclass
class Definition:
    node: Node
    name: Node
    kind: str
    body: Node | None
    owner: str
    first_byte: int
    last_byte: int
    parent: int = TOP
    doc: str = ""
    returns: str = ""
    is_abstract: bool = False
    bases: list[str] = field(default_factory=list)


class Definitions:
    def __init__(self, matches: Iterable[Captures], source: bytes) -> None:
        """Where several patterns match one name, the first in `matches` decides."""
        self._source = source
        self._children: dict[int, list[Node]] = {}
        by_name: dict[int, Definition] = {}
        for captures in matches:
            label = next(label for label in captures if label.startswith("definition."))
            (node, *_), (name, *_) = captures[label], captures["name"]
            body = captures["body"][0] if "body" in captures else None
            owner = (
                chains.type_name(self._text(captures["owner"][0])) if "owner" in captures else ""
            )
            span = node.start_byte, (body or node).end_byte
            by_name.setdefault(
                name.start_byte, Definition(node, name, label[11:], body, owner, *span)
            )
        self.all = sorted(by_name.values(), key=lambda one: (one.first_byte, -one.last_byte))
        self._starts = [one.first_byte for one in self.all]
        for position, one in enumerate(self.all):
            one.parent = self._climb(position - 1, one.first_byte)

    def scope_at(self, byte: int) -> int:
        return self._climb(bisect.bisect_right(self._starts, byte) - 1, byte)

    def _climb(self, position: int, byte: int) -> int:
        while position != TOP and (
            byte >= (one := self.all[position]).last_byte or one.kind == "variable"
        ):
            position = self.all[position].parent
        return position

    def symbols(self, language: Language, above: Mapping[int, tuple[int, str]]) -> list[Symbol]:
        """`above` has each comment that stands alone, by its last line: its first line and text."""
        found: list[Symbol] = []
        for one in self.all:
            parent = found[one.parent] if one.parent != TOP else None
            name, owner = self._text(one.name), one.owner
            if one.kind == EXTENSION or "::" in name:
                path, _, name = chains.type_name(re.sub(r"<[^<>]*>|~", "", name)).rpartition(".")
                owner = path.rpartition(".")[2] if one.kind != EXTENSION else ""
            elif parent and parent.kind == EXTENSION:
                owner = parent.name
            outer = self._outermost(one.node)
            marks, signature = self._header(one, outer)
            start = outer.start_point.row + 1
            doc_start, comment = above.get(start - 1, (start, ""))
            lead = parent.qualified if parent else owner
            end = (one.body or one.node).end_point
            found.append(
                Symbol(
                    name,
                    f"{lead}.{name}" if lead else name,
                    self._kind(
                        one.kind,
                        name,
                        marks,
                        signature,
                        bool(owner or (parent and parent.kind in TYPES)),
                        language,
                        lead,
                    ),
                    one.name.start_point.row + 1,
                    start,
                    end.row + bool(end.column),
                    doc_start,
                    signature,
                    one.doc or (comment and comments.prose(comment)),
                    one.parent,
                    owner,
                    marks,
                    one.is_abstract or "abstractmethod" in marks,
                    one.bases,
                    one.returns,
                )
            )
        return found

    @staticmethod
    def _kind(
        kind: str,
        name: str,
        marks: str,
        signature: str,
        in_type: bool,
        language: Language,
        lead: str,
    ) -> str:
        if kind != "function" or not in_type:
            return kind
        if name == language.constructor or (
            language.type_first and name == lead.rpartition(".")[2]
        ):
            return "constructor"
        is_property = _PROPERTY.search(marks) or signature.startswith(
            (f"get {name}(", f"set {name}(")
        )
        return "property" if is_property else "method"

    def _outermost(self, node: Node) -> Node:
        """The node at which the definition starts, with its keywords and decorators."""
        while (parent := node.parent) and parent.type in _WRAPPERS:
            if (
                parent.named_child_count > 1
                and parent.type.endswith("_declaration")
                and parent.type != "template_declaration"
            ):
                break
            node = parent
        for before in self._before(node):
            if before.type in _ATTRIBUTES:
                node = before
            elif "comment" not in before.type:
                break
        return node

    def _before(self, node: Node) -> Iterator[Node]:
        """Its earlier siblings, nearest first. `prev_named_sibling` may pass all of them a step."""
        if parent := node.parent:
            if parent.id not in self._children:
                self._children[parent.id] = parent.named_children
            siblings = self._children[parent.id]
            position = bisect.bisect_left(siblings, node.start_byte, key=lambda n: n.start_byte)
            yield from (siblings[n] for n in reversed(range(position)))

    def _header(self, one: Definition, outer: Node) -> tuple[str, str]:
        """The names of its decorators, and its signature on one line."""
        value = one.node.child_by_field_name("value") or one.node.child_by_field_name("right")
        body = one.body or (
            one.kind != "variable" and (value or one.node).child_by_field_name("body")
        )
        end = body.start_byte if body else one.node.end_byte
        source, name_end = self._source, one.name.end_byte
        lead = source[outer.start_byte : name_end].decode(errors="replace")
        rest = source[name_end : min(end, name_end + 2 * _LONGEST_SIGNATURE)].decode(
            errors="replace"
        )
        marks = []
        while mark := _MARK.match(lead):
            marks.append(mark[1])
            lead = lead[mark.end() :]
        if "\n" in lead.strip():  # a decorator too tangled to skip: keep the name's own line
            marks += re.findall(r"(?m)^\s*@([\w.]+)", lead)
            lead = lead if lead.count("\n") == 1 and not marks else lead.rpartition("\n")[2]
        rest = _REMARK.sub("", rest) if "# " in rest or "// " in rest else rest
        if not body:
            rest = re.split(r"\{\s*\n|(?<![(,\[])\n(?!\s*[)\]])", rest, maxsplit=1)[0]
        signature = (
            " ".join((lead + rest).split())
            .replace("( ", "(")
            .replace(", )", ")")
            .replace(" )", ")")
        )
        # Whoever is handed a callback, or an object with methods, may call them.
        marks += ["passed"] * bool(
            (holder := one.node.parent) and holder.type in ("arguments", "object")
        )
        return " ".join(marks), signature.rstrip(" :{;")[:_LONGEST_SIGNATURE]

    def _text(self, node: Node) -> str:
        return chains.text(node, self._source)
