"""Whether a new statement repeats a note, takes its place, or stands beside it."""

import difflib
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cortex_engine.capture import wording
from cortex_engine.capture.scales import chance
from cortex_engine.capture.statements import Statement, core_of
from cortex_engine.errors import Unavailable
from cortex_engine.index.entry import Entry
from cortex_engine.index.terms import terms
from cortex_engine.memory import reading
from cortex_engine.memory.writing import Writer
from cortex_engine.notes import types
from cortex_engine.text import CJK, tokens

if TYPE_CHECKING:
    from cortex_engine.index.embedders.base import Matrix
    from cortex_engine.index.vectors import Space

# Chances that the note is outdated: enough for the likeliest, for any other, and for a mere hint.
REPLACES, _REPLACES_TOO, _MAY_CONFLICT = 0.55, 0.8, 0.3
_FROM_A_FAINT_ONE = 0.8
_CANDIDATES = 5
_ONE_POINT = 120  # tokens; a longer note says more than one statement can replace

_SIGNS = {
    name: re.compile(pattern, re.I)
    for name, pattern in {
        "revokes": r"\b(?:no longer|any ?more|scrap|scratch|forget (?:what|the|about)|disregard|take back|what i (?:said|told)"
        r"|i (?:said|told you)|correction|wrong|lifted|changed? (?:my|their|our|of) (?:minds?|plans?)|old (?:rule|one)"
        r"|unlearn|overwrite|revers\w+|loosen\w*|relax\w*|supersed\w+|ya no|nicht mehr|plus de)\b|不再",
        "moves": r"\b(?:moved?|moving|switch\w+|migrat(?:ed|ing)|renamed|replac\w+|upgrad\w+|bumped|raised|lowered|chang(?:ed|es|ing)"
        r"|swapp\w+|dropp\w+|retired|gone|dead|ditch\w*|went|back to)\b",
        "now": r"\b(?:now|these days|going forward|from here|as of|désormais|jetzt|ab sofort|ahora)\b",
        "contrast": r"\b(?:instead|rather than|not|stop|enough with)\b",
        "adds": r"\b(?:also|too|as well|another|additionally|either|both|second)\b",
    }.items()
}
_DENIES = re.compile(
    r"\b(?:never|not|no|don'?t|doesn'?t|avoid|stop|without|nothing|can'?t|\w+n't)\b", re.I
)
_SET_ASIDE = re.compile(
    r"\b(?:instead of|rather than|not|no more|no longer|off|dropp\w+|ditch\w+|stop(?: with)?|from|old|about|were|was)\b((?: +[\w./'-]+){1,4})",
    re.I,
)
_VALUE = re.compile(r"\d+|(?:mon|tues|wednes|thurs|fri|satur|sun)day", re.I)
_FILLER = frozenset(
    terms(
        "remember always never use keep mind future forward going make sure new every thing repo project"
    )
)


@dataclass(frozen=True)
class Comparison:
    said_in: Entry | None  # a note that holds these very words
    outdated: list[Entry]
    conflicting: list[Entry]  # those that it may have made untrue


def compare(writer: Writer, statement: Statement) -> Comparison:
    engine, scopes = writer.engine, writer.view.scopes
    found = reading.ranked(engine, scopes, engine.request(statement.core), 3 * _CANDIDATES)
    found = [
        m
        for m in found
        if m.entry.may_be_given or (m.entry.type == types.INBOX and m.entry.is_current)
    ]
    said = [m.entry for m in found if _says(m.passage.text, statement.core)]
    said_in = min(said, key=lambda entry: entry.type == types.INBOX, default=None)
    if said_in and (said_in.type != types.INBOX or statement.is_doubtful):
        return Comparison(said_in, [], [])
    chances = []
    for match in [m for m in found if m.entry not in said][:_CANDIDATES]:
        entry, text = match.entry, match.passage.text
        if entry.type not in (types.TASK, types.FAILURE):
            is_short = (
                tokens(text) <= _ONE_POINT and len(engine.index.openings([entry.number], 2)) == 1
            )
            old = (
                text
                if entry.title.rstrip("…").casefold() in text.casefold()
                else f"{entry.title}. {text}"
            )
            value = _chance(engine.model.space, old, statement.text)
            chances.append((value if is_short else min(value, _MAY_CONFLICT), entry))
    chances.sort(key=lambda pair: -pair[0])
    least = _FROM_A_FAINT_ONE if statement.is_faint else REPLACES
    # What is only mentioned replaces a note only if it says that something has changed.
    is_heeded = not statement.is_doubtful or any(
        _SIGNS[s].search(statement.text) for s in ("revokes", "moves", "now")
    )
    outdated = [
        entry
        for rank, (value, entry) in enumerate(chances)
        if value >= max(least, _REPLACES_TOO * bool(rank))
        and (is_heeded or entry.type == types.INBOX)
    ]
    near = [
        e
        for value, e in chances[:1]
        if value >= _MAY_CONFLICT and e not in outdated and not e.is_aside
    ]
    return Comparison(said_in, outdated, near)


def features(old: str, new: str, meaning: float | None) -> dict[str, float]:
    """`meaning` is the likeness of their vectors, where there is a model."""
    before, after = (
        [t for t in dict.fromkeys(terms(side)) if t not in _FILLER] for side in (old, new)
    )
    shared = set(before) & set(after)
    of_old, of_new = len(shared) / (len(before) or 1), len(shared) / (len(after) or 1)
    values = [set(_VALUE.findall(side.lower())) for side in (old, new)]
    edits = [
        op for op in difflib.SequenceMatcher(None, before, after).get_opcodes() if op[0] != "equal"
    ]
    set_aside = set(terms(" ".join(_SET_ASIDE.findall(new))))
    near = min(len(shared), 3) / 3 if meaning is None else max(meaning, 0)
    facts = {
        **{name: bool(pattern.search(new)) for name, pattern in _SIGNS.items()},
        "same subject": before[:1] == after[:1],
        "same long subject": before[:2] == after[:2],
        "names subject": bool(set(before[:1]) & shared),
        "other subject": bool(before and after)
        and before[0] not in shared
        and after[0] not in shared,
        "same end": before[-1:] == after[-1:],
        "one swap first": len(edits) == 1
        and edits[0][0] == "replace"
        and edits[0][1] < len(before) / 2,
        "one swap last": len(edits) == 1
        and edits[0][0] == "replace"
        and edits[0][2] == len(before),
        "other value": bool(values[0] and values[1]) and values[0] != values[1],
        "other value of same": bool(values[0] and values[1])
        and values[0] != values[1]
        and all(t in shared or _VALUE.search(t) for t in min(before, after, key=len)),
        "turned round": bool(_DENIES.search(old)) != bool(_DENIES.search(new)),
        "both deny": bool(_DENIES.search(old) and _DENIES.search(new)),
        "sets aside": bool(set_aside & shared),
    }
    return {
        **{name: float(value) for name, value in facts.items()},
        **{f"{name}, near": value * near for name, value in facts.items()},
        "of old": of_old,
        "of new": of_new,
        "shared": min(len(shared), 4) / 4,
        "none shared": float(not shared),
        "near": near,
        "far": max(0.4 - near, 0),
        "length": min(len(after), 20) / 20,
    }


def meaning_of(space: "Space", old: str, new: str) -> float:
    return float(_vector(space, old) @ _vector(space, new) * space.reference.scale)


@functools.lru_cache(256)
def _vector(space: "Space", text: str) -> "Matrix":
    return space.probe(text, reading.MODEL_PATIENCE).vector


def _chance(space: "Space | None", old: str, new: str) -> float:
    try:
        meaning = meaning_of(space, old, new) if space else None
    except Unavailable:
        meaning = None
    return chance("replaces" + " by meaning" * (meaning is not None), features(old, new, meaning))


def _says(text: str, core: str) -> bool:
    """As a sentence of its own: "never push to main" does not say "push to main"."""
    parts = [text, *(sentence.text for sentence in wording.sentences(text))]
    return any(_plain(core_of(part)) == _plain(core) for part in parts)


def _plain(text: str) -> str:
    return " ".join(re.findall(rf"[{CJK}]|[^\W{CJK}]+", text.casefold()))
