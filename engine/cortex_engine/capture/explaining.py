"""The notes that explain an error. A note about the same tool or topic is not enough."""

import re

from cortex_engine.capture import failures
from cortex_engine.engine import Engine, View
from cortex_engine.index.entry import Entry
from cortex_engine.index.terms import terms
from cortex_engine.notes import types
from cortex_engine.recall import choice
from cortex_engine.recall.gate import THRESHOLD, Match

_IN_EVERY_ERROR = frozenset(terms("error exception fail failure exit code fatal command run"))
# The share of the error's words that a note must hold: if it passed the gate, and if it did not.
_ECHOES, _QUOTES = 0.55, 0.8
_CANDIDATES = 6


def explain(engine: Engine, view: View, output: str, patience: float) -> list[tuple[Entry, str]]:
    """The best first, each with its passage."""
    error = failures.error_line(output)
    words = {term for term in terms(error) if not re.search(r"\d", term)} - _IN_EVERY_ERROR
    if len(words) < 2:
        return []
    same = [
        entry
        for entry in engine.index.of_type(view.scopes, types.FAILURE)
        if failures.is_same_error(entry.detail("error"), error)
    ]
    openings = {p.note: p for p in engine.index.openings(entry.number for entry in same)}
    matches = [Match(e, openings[e.number], {}, 1) for e in same[::-1] if e.number in openings]
    ranked = engine.rank(view.scopes, engine.request(error), patience)[:_CANDIDATES]
    for match in ranked:
        cues = engine.index.passages("note = ? AND role = 'cue'", [match.entry.number])
        held = words & {
            *terms(match.entry.title),
            *(t for p in (match.passage, *cues) for t in p.terms.split()),
        }
        least = _ECHOES if match.score >= THRESHOLD else _QUOTES
        # A recorded failure with another error line is another failure.
        if (
            len(held) >= max(least * len(words), 2 + (least == _QUOTES))
            and match.entry.type != types.FAILURE
        ):
            matches.append(Match(match.entry, match.passage, {}, 1, match.like_wrong))
    verdicts = choice.choose(engine.index, matches, choice.Context(), engine.unshown(), 2)
    return [
        (match.entry, match.passage.text) for match, verdict in verdicts if verdict == choice.GIVEN
    ]
