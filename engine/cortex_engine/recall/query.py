"""From a prompt as it was typed to the one or two short texts that are matched."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from cortex_engine.index.terms import terms
from cortex_engine.recall.language import language
from cortex_engine.redaction import redact, without_private
from cortex_engine.text import clean, clip, one_line, tokens

_BUDGET = 120  # tokens of one query
_READ_FROM_EACH_END = 12_000  # characters
_LONGEST_PIECE = 50

_PIECE_END = re.compile(r"\n|(?<=[a-z][.!?]) (?=[^\W\d])|(?<=[。！？])")
_FAILURE = re.compile(r"(?i:error|exception|fail|fatal|panic|denied|refused|cannot|invalid)|^E ")
_STACK_FRAME = re.compile(r'(?:at |File "|#\d+ |Traceback )')
# Times, addresses, ids, the folders of a long path, and rules drawn with symbols.
_NOISE = re.compile(
    r"\d{4}-\d\d-\d\d[T ]?|\d\d:\d\d:\d\d[.,]?\d*Z?|0x[\da-f]+|\b[\da-f-]{16,}\b"
    r"|(?<![\w.])/(?:[\w.@-]{1,60}/){2,}|[-=_~^*#│╷╵─]{2,}|[│╷╵]"
)
_MACHINE_MADE = re.compile(r"[{}\[\]<>=|;\t$]|: |::|\w\(|\w/\w.*/|^\W|^\d")
_LEANS = re.compile(
    r"^(?:and|but|also|what about|how about|et|und|y)\b|^(?:那|它|这|それ|그)"
    r"|(?<!is)(?<!will) it\b|\b(?:that|this|those|these|them|same|other|ones?|too|again|instead"
    r"|ça|cela|pareil|aussi|auch|gleiche|eso|mismo|también)\b",
    re.I,
)
# These start new subjects as well: "is it going to rain?", "now write a poem".
_MAY_LEAN = re.compile(r"\b(?:now|then|it|there|das)\b", re.I)
_SMALL_TALK = frozenset(
    terms(
        "sounds looks seems good great nice fine perfect cool awesome excellent right sure yeah yep"
        " nope lgtm thank cheers sorry hello hi hey ahead continue carry proceed keep let works job"
        " well done wait stop try next makes sense go"
    )
)
_CHANGES_SUBJECT = re.compile(
    r"\b(?:unrelated|btw|by the way|anyway|separately|(?:different|new|another|other)"
    r" (?:topic|question|thing|subject))\b",
    re.I,
)
# A hyphenated word or a file's name is often just that, so most need a sign that a note is meant.
_LINK_OR_ID = re.compile(r"\[\[([^\[\]|#\n]+)|(?<![\w/.-])([\w.-]+/[\w./-]*\w)")
_NAME = re.compile(
    r"\b(?!index\.md|[A-Z_]+\.md)([\w-]+\.md)\b|\b([^\W_]+(?:[_-][^\W_]+){2,})"
    r"|[`\"]([^\W_]+[_-][^\W_]+)[`\"]|(?i:\bnote:? +[`\"']([\w-]+)|\b(?:the|my|our) ([\w-]+) note\b"
    r"|\b(?:note|see|read|open|per|follow|check|does|at|to|in) ([^\W_]+[_-][^\W_]+)\b)"
)


@dataclass(frozen=True)
class Query:
    text: str
    terms: tuple[str, ...]
    language: str


@dataclass(frozen=True)
class Request:
    queries: tuple[Query, ...]  # a note may fit any of them; the first is the fullest
    names: tuple[str, ...]  # words that could name a note outright
    subject: str  # what a later prompt may lean on

    @property
    def text(self) -> str:
        return self.queries[0].text

    @property
    def terms(self) -> set[str]:
        return {term for query in self.queries for term in query.terms}


def parse(prompt: str, previous: str = "") -> Request:
    """`previous` is the subject of the prompt before, which a short follow-up leans on."""
    text = clean(_ends_of(prompt))
    whole, asked = _condense(text) if "\n" in text or tokens(text) > _BUDGET else (text, text)
    queries = [_query(whole)]
    if asked != whole and len((alone := _query(asked)).terms) >= 3:
        queries.append(alone)
    found = [*_NAME.findall(asked or whole), *sorted(_LINK_OR_ID.findall(text), reverse=True)]
    names = tuple(dict.fromkeys(map("".join, found)))
    if previous and _leans(queries[0]):
        both = _query(f"{clip(previous, _BUDGET // 2)}\n{whole}")
        return Request((both, *queries[: len(queries[0].terms) >= 2]), names, previous)
    # Small talk does not change the subject.
    return Request(tuple(queries), names, previous if is_small_talk(whole) else whole)


def parse_safely(prompt: str, previous: str = "") -> Request:
    """Without secrets. More is searched for them than is read, so that none is cut in two."""
    return parse(redact(clean(_ends_of(prompt, 2))), previous)


def rebuilt(texts: Sequence[str], names: Sequence[str]) -> Request:
    """A request that another machine has parsed."""
    queries = tuple(_query(clip(clean(text), 2 * _BUDGET)) for text in texts[:2] or [""])
    return Request(queries, tuple(map(clean, names)), "")


def is_small_talk(text: str) -> bool:
    return len(set(terms(text)) - _SMALL_TALK) < 2


def _ends_of(prompt: str, times: int = 1) -> str:
    """What is read of a prompt, or so many times that. The middle of a huge one is not."""
    text, each = without_private(prompt).strip(), _READ_FROM_EACH_END * times
    return f"{text[:each]}\n{text[-each:]}" if len(text) > 2 * each else text


def _query(text: str) -> Query:
    return Query(text, tuple(dict.fromkeys(terms(text))), language(text))


def _leans(query: Query) -> bool:
    most_terms = 5 if _LEANS.search(query.text) else 2 if _MAY_LEAN.search(query.text) else -1
    is_short = len(query.terms) <= most_terms and tokens(query.text) <= 20
    return is_short and not _CHANGES_SUBJECT.search(query.text)


def _condense(text: str) -> tuple[str, str]:
    """What matters most within the budget, and the request alone.

    People ask before or after what they paste. Of the rest, lines that report a failure come
    first, then those nearest to either end; stack frames and repeats come last.
    """
    pieces = [piece for piece in _PIECE_END.split(text) if piece.strip()]
    last = len(pieces) - 1
    asked = [
        n
        for ends in (range(min(3, last + 1)), range(last, max(last - 3, -1), -1))
        for n in itertools.takewhile(lambda n: not _MACHINE_MADE.search(pieces[n]), ends)
    ]

    def priority(n: int) -> tuple[bool, bool, bool, int]:
        is_frame = bool(_STACK_FRAME.match(pieces[n].lstrip()))
        return n not in asked, is_frame, not _FAILURE.search(pieces[n]), min(n, last - n)

    kept: dict[int, str] = {}
    shapes, room = set(), _BUDGET
    for n in sorted(range(last + 1), key=priority)[:60]:
        piece = clip(one_line(_NOISE.sub(" ", pieces[n][:1000])), _LONGEST_PIECE if last else room)
        shape = re.sub(r"[\W\d]+", "", piece)
        if shape and shape not in shapes and tokens(piece) <= room:
            kept[n] = piece
            shapes.add(shape)
            room -= tokens(piece) + 1
    request = " ".join(kept[n] for n in sorted(kept) if n in asked)
    rest = [piece for n, piece in kept.items() if n not in asked]
    return "\n".join(filter(None, [request, *rest])), request
