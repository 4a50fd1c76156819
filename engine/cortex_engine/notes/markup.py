"""Wikilinks and tags in a note's body. Code holds neither."""

import functools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cortex_engine.text import one_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_WIKILINK = re.compile(r"\[\[([^\[\]\n]{1,400})\]\]")
_TAG = re.compile(r"(?<!\S)#([\w/-]*[^\W\d][\w/-]*)")
_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|pdf|mp[34]|wav|canvas|base)$", re.I)


def link_target(link: str) -> str:
    """`note` from `[[note#heading|text]]`, with or without the brackets."""
    return re.split(r"[#|]", link.strip().strip("[]"))[0].strip().removesuffix(".md")


def link_key(name: str) -> str:
    """The form in which a link and a note's names are compared."""
    return one_line(name).casefold().removesuffix(".md")


def links_and_tags(body: str) -> tuple[list[str], list[str]]:
    if "[[" not in body and not _TAG.search(body):
        return [], []
    prose = "\n".join(_prose(body))
    targets = (link_target(link) for link in _WIKILINK.findall(prose))
    links = [target for target in targets if target and not _ATTACHMENT.search(target)]
    return list(dict.fromkeys(links)), _TAG.findall(_WIKILINK.sub("_", prose))


def _prose(body: str) -> Iterator[str]:
    for block in _parser().parse(body):
        if block.type == "inline":
            parts = block.children or []
            yield "".join(part.content if part.type == "text" else "\n" for part in parts)


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    rules = ["backticks", "blockquote", "code", "fence", "heading", "list", "newline"]
    return MarkdownIt("zero").enable(rules)
