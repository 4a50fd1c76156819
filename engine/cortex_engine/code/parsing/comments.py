"""Comments as prose: what documents a symbol, and what warns."""

import re

_LONGEST_DOC, _LONGEST_WARNING = 600, 200
_MOST_WARNINGS = 8

_MARGIN = re.compile(r"^[ \t]*(?:/\*+!?|//[/!]?|#+:?|\*+(?!\w))", re.M)
_WARNS = re.compile(
    r"\b(?=[A-Zbcdgnw])(?:(?:WARNING|CAUTION|DANGER|IMPORTANT|GOTCHA|HACK|FIXME|XXX|BUG"
    r"|DO NOT|NEVER|MUST NOT)\b"
    r"|(?<=[.#/*] )(?i:warning:|caution:|gotcha|beware|be careful|careful[:,]|never "
    r"|do(?: not|n't) (?:remove|change|call|use|reorder)))"
)
_LEGAL = re.compile(r"copyright|licen[sc]e|^!|-\*-|eslint|^go:build|frozen_string", re.I)


def prose(comment: str, longest: int = _LONGEST_DOC) -> str:
    """The start of the comment on one line, without its markers."""
    bare = _MARGIN.sub("", comment.removesuffix("*/")[: 2 * longest])
    return " ".join(bare.replace("<summary>", "").replace("</summary>", "").split())[:longest]


def docstring(literal: str) -> str:
    text = literal.lstrip("rRuU")
    quotes = 3 if text[:3] == text[:1] * 3 else 1
    return " ".join(text[quotes:-quotes][: 2 * _LONGEST_DOC].split())[:_LONGEST_DOC]


def is_boilerplate(text: str) -> bool:
    return bool(_LEGAL.search(text))


def warnings(comments: list[tuple[int, str]]) -> list[tuple[int, str]]:
    found = [
        (
            line + comment.count("\n", 0, mark.start()),
            prose(comment[mark.start() :], _LONGEST_WARNING),
        )
        for line, comment in comments
        if (mark := _WARNS.search(comment)) and not is_boilerplate(comment)
    ]
    return found[:_MOST_WARNINGS]
