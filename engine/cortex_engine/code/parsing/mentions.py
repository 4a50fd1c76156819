"""Where names are used without being called: as callbacks, in tables, as properties."""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node, Tree

from cortex_engine.code.parsing import chains

_NAME = re.compile(r"identifier|^(?:name|constant)$")
_MEMBER = re.compile(
    r"^attribute$|member_|field_(?:expression|access)|selector_exp|scoped?_|navigation|qualified"
)
_DECLARES = re.compile(r"import|export_spec|use_|parameter|keyword_argument|^pair$|pattern")


def mentions(tree: Tree, source: bytes, names: Collection[str]) -> Iterator[tuple[str, int]]:
    """The chain that ends in one of the names, and its line. Comments and strings do not count."""
    few = (
        b"|".join(re.escape(name.encode()) for name in names)
        if len(names) < 20
        else rb"[\w$\x80-\xff]+"
    )
    for found in re.finditer(rb"(?<![\w$])(?:%b)(?![\w$])(?!\s*\()" % few, source):
        if found[0].decode(errors="replace") not in names:
            continue
        node = tree.root_node.descendant_for_byte_range(*found.span())
        if not node or node.byte_range != found.span() or not _NAME.search(node.type):
            continue
        line = node.start_point.row + 1
        while (up := node.parent) and up.end_byte == node.end_byte and _MEMBER.search(up.type):
            node = up
        if not _is_declared(node):
            yield chains.expression(node, source), line


def _is_declared(node: Node) -> bool:
    """Whether the name is being given or imported here, and so not used."""
    parent = node.parent
    if parent and parent.type == "dotted_name":
        return True
    if not parent or parent.child_by_field_name("value") == node:
        return False
    given = (parent.child_by_field_name(field) for field in ("name", "declarator"))
    return bool(_DECLARES.search(parent.type)) or node in given
