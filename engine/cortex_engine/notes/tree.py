"""A note's Markdown as a tree of plain values, from which a page is built without parsing HTML."""

import functools
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from cortex_engine.notes.markup import link_target

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

Node = str | dict[str, Any]

_WIKILINK = re.compile(r"!?\[\[([^\[\]\n]{1,400})\]\]")
_LONGEST = 200_000  # characters; the rest is given as plain text


def of(body: str, resolve: Callable[[str], str | None]) -> list[Node]:
    """A node is text, or has a `tag` and `children`. `resolve` gives the id that a link means.

    HTML in the note is text. An image is its description: nothing is fetched.
    """
    from markdown_it.tree import SyntaxTreeNode

    def text(content: str) -> list[Node]:
        parts: list[Node] = list(_WIKILINK.split(content))
        for position in range(1, len(parts), 2):
            link = str(parts[position])
            shown, target = link.rpartition("|")[2], link_target(link)
            parts[position] = {"tag": "wikilink", "note": resolve(target), "children": [shown]}
        return [part for part in parts if part]

    def convert(node: "SyntaxTreeNode") -> list[Node]:
        if node.type in ("text", "softbreak"):
            return text(node.content) if node.type == "text" else ["\n"]
        if node.type in ("fence", "code_block", "code_inline"):
            return [
                {"tag": "code" if node.type == "code_inline" else "pre", "children": [node.content]}
            ]
        children = [part for child in node.children for part in convert(child)]
        if node.type in ("root", "inline", "image") or node.hidden:
            return children
        if node.type == "link":
            address = str(node.attrs["href"])
            is_web = address.lower().startswith(("http://", "https://"))
            return [{"tag": "a", "href": address, "children": children}] if is_web else children
        return [{"tag": node.tag, "children": children}]

    rest: list[Node] = [{"tag": "pre", "children": [body[_LONGEST:]]}] * (len(body) > _LONGEST)
    return convert(SyntaxTreeNode(_parser().parse(body[:_LONGEST]))) + rest


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
