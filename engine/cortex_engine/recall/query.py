"""From a prompt as it was typed to the one or two short texts that are matched."""

import itertools
import re
from dataclasses import dataclass

from cortex_engine.index.terms import terms
from cortex_engine.recall.language import language
from cortex_engine.redaction import without_private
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
    r"^(?:and|but|also|now|then|what about|how about|et|und|y)\b|^(?:那|它|这|それ|그)"
    r"|\b(?:it|that|this|those|these|them|same|other|one|there|too|again|then|instead"
    r"|ça|cela|pareil|aussi|das|auch|gleiche|eso|mismo|también)\b",
    re.I,
)
_CHANGES_SUBJECT = re.compile(
    r"\b(?:unrelated|btw|by the way|anyway|separately|(?:different|new|another|other)"
    r" (?:topic|question|thing|subject))\b",
    re.I,
)
_NAME = re.compile(
    r"\[\[([^\[\]|#\n]+)|([^\W_][\w.-]*(?:[/_-][\w.-]*\w)+|\w+\.md\b)|\bnote[ :]+[`\"']?(\w+)"
    r"|(\w+)[`\"']? note\b"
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
    text = clean(ends_of(prompt))
    whole, asked = _condense(text) if "\n" in text or tokens(text) > _BUDGET else (text, text)
    queries = [_query(whole)]
    if asked != whole and len((alone := _query(asked)).terms) >= 3:
        queries.append(alone)
    names = tuple(dict.fromkeys(filter(None, map("".join, _NAME.findall(asked or whole)))))
    if previous and _leans(queries[0]):
        both = _query(f"{clip(previous, _BUDGET // 2)}\n{whole}")
        return Request((both, *queries[: len(queries[0].terms) >= 2]), names, previous)
    # Small talk does not change the subject.
    return Request(tuple(queries), names, whole if len(queries[0].terms) >= 2 else previous)


def ends_of(prompt: str, times: int = 1) -> str:
    """What is read of a prompt, or so many times that. The middle of a huge one is not."""
    text, each = without_private(prompt).strip(), _READ_FROM_EACH_END * times
    return f"{text[:each]}\n{text[-each:]}" if len(text) > 2 * each else text


def _query(text: str) -> Query:
    return Query(text, tuple(dict.fromkeys(terms(text))), language(text))


def _leans(query: Query) -> bool:
    is_short = len(query.terms) <= 5 and tokens(query.text) <= 20
    return is_short and bool(_LEANS.search(query.text)) and not _CHANGES_SUBJECT.search(query.text)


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
