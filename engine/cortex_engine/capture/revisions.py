"""Whether a new statement repeats a note, takes its place, or stands beside it."""

import difflib
import functools
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cortex_engine.capture import wording
from cortex_engine.capture.phrases import DENIES, REVISING, SETS_ASIDE
from cortex_engine.capture.scales import Weights, chance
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
_REPLACES, _REPLACES_TOO, _MAY_CONFLICT = 0.5, 0.8, 0.5
_FROM_A_FAINT_ONE, _REPLACES_UNTOLD = 0.8, 0.9
_CANDIDATES = 5
# In tokens. The more a note says, the less likely is one statement to replace all of it.
_ONE_SENTENCE, _ONE_POINT = 45, 120

_VALUE = re.compile(r"\d+|(?:mon|tues|wednes|thurs|fri|satur|sun)day", re.I)
_FILLER = frozenset(terms("remember always never use keep mind future forward going make sure"))
_FILLER |= frozenset(terms("new every thing repo project"))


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
    verdicts = []
    for match in [m for m in found if m.entry not in said][:_CANDIDATES]:
        entry, text = match.entry, match.passage.text
        if (
            entry.type not in (types.TASK, types.FAILURE)
            and len(engine.index.openings([entry.number], 2)) == 1
        ):
            is_titled = set(terms(entry.title)) <= set(terms(text)) or entry.detail("session")
            old = text if is_titled else f"{entry.title}. {text}"
            verdicts.append(
                (
                    *judge(old, statement.text, _meaning(engine.model.space, old, statement.text)),
                    entry,
                )
            )
    verdicts.sort(key=lambda verdict: -verdict[0])
    least = _FROM_A_FAINT_ONE if statement.is_faint else 0
    # What is only mentioned replaces a note only if it says that something has changed.
    is_heeded = not statement.is_doubtful or _tells_of_change(statement.text)
    outdated = [
        entry
        for rank, (value, _, entry) in enumerate(v for v in verdicts if v[1])
        if value >= max(least, _REPLACES_TOO * bool(rank))
        and (is_heeded or entry.type == types.INBOX)
    ]
    near = [
        e
        for value, _, e in verdicts
        if value >= _MAY_CONFLICT and e not in outdated and not e.is_aside
    ]
    return Comparison(said_in, outdated, near[:1])


def judge(
    old: str, new: str, meaning: float | None, weights: Weights | None = None
) -> tuple[float, bool]:
    """The chance that the new text makes the old one untrue, and whether that is acted on.

    A note that is retired wrongly is lost to every prompt, so the weights alone are not enough:
    unless they are very sure, the new text must tell of a change, or be the old one with a word or
    a value replaced.
    """
    signs = features(old, new, meaning)
    value = chance("replaces" + " by meaning" * (meaning is not None), signs, weights)
    is_one_point, overlap = tokens(old) <= _ONE_POINT, min(signs["of old"], signs["of new"])
    is_told = _tells_of_change(new) or (signs["sets aside"] and signs["of old"] >= 1 / 3)
    if not is_told and (signs["adds"] or signs["other number in subject"] or signs["both deny"]):
        return value, False
    is_new_value = signs["other value of same"] and signs["shared"] >= 0.5 and signs["same subject"]
    is_lifted = signs["turned round"] and signs["of old"] == 1 and signs["shared"] >= 0.5
    is_revoked = "what i" in new.lower() and signs["revokes"] and signs["sets aside"]
    if is_new_value or is_lifted or is_revoked:
        return max(value, _REPLACES_TOO), is_one_point
    least = _REPLACES if is_told or overlap >= 0.5 else _REPLACES_UNTOLD
    least = least if tokens(old) <= _ONE_SENTENCE else _REPLACES_TOO if is_told else 1
    return value, value >= least and is_one_point and not signs["none shared"]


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
    was, now = (" ".join(wording.words(side)) for side in (old, new))
    set_aside = set(terms(" ".join(SETS_ASIDE.findall(new))))
    near = min(len(shared), 3) / 3 if meaning is None else max(meaning, 0)
    facts = {
        **{name: bool(pattern.search(now)) for name, pattern in REVISING.items()},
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
        "other number in subject": before[:2] != after[:2]
        and any(t.isdigit() for side in (before, after) for t in side[:-1][:2]),
        "turned round": bool(DENIES.search(was)) != bool(DENIES.search(now)),
        "both deny": bool(DENIES.search(was) and DENIES.search(now)),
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


def _meaning(space: "Space | None", old: str, new: str) -> float | None:
    try:
        return meaning_of(space, old, new) if space else None
    except Unavailable:
        return None


def _tells_of_change(text: str) -> bool:
    line = " ".join(wording.words(text))
    return any(REVISING[sign].search(line) for sign in ("revokes", "moves", "now"))


def _says(text: str, core: str) -> bool:
    """As a sentence of its own: "never push to main" does not say "push to main"."""
    parts = [text, *(sentence.text for sentence in wording.sentences(text))]
    return any(_plain(core_of(part)) == _plain(core) for part in parts)


def _plain(text: str) -> str:
    return " ".join(re.findall(rf"[{CJK}]|[^\W{CJK}]+|[+#<>=]", text.casefold()))
