"""What a note lacks, judged when it is indexed, so that a review need open no file."""

import re

from cortex_engine.index.terms import terms
from cortex_engine.notes import types
from cortex_engine.notes.note import CAPTURE, Note
from cortex_engine.text import sentences, tokens

NO_DESCRIPTION, NO_CUES, UNTAGGED = "no-description", "no-cues", "untagged"
STUB, TOO_LONG, DRIFT = "stub", "too-long", "description-drift"

LONGEST = 2500  # tokens
_FEWEST_TERMS = 3
_NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,:]\d+)*")


def of(note: Note) -> list[str]:
    """Logs, facts and captured notes have the form that Cortex gave them."""
    if note.type in (*types.ASIDE, types.FACT, types.TASK, types.FAILURE) or note.origin == CAPTURE:
        return []
    stands = note.pinned or note.kind == "preference"
    is_short = len(note.body) < 200 and len(set(terms(note.body))) < _FEWEST_TERMS
    found = {
        NO_DESCRIPTION: not note.description and not stands,
        NO_CUES: not note.when and not stands,
        UNTAGGED: not note.tags and not stands,
        STUB: is_short
        and not (stands and note.body)
        and "[[" not in note.body
        and not note.warning,
        TOO_LONG: tokens(note.body) > LONGEST,
        DRIFT: bool(note.description) and _has_drifted(note.description, note.body),
    }
    return [flaw for flaw, applies in found.items() if applies]


def _has_drifted(description: str, body: str) -> bool:
    """The two have no words in common, or give different figures for the same thing."""
    said, written = set(terms(description)), set(terms(body[:20_000]))
    if len(said) >= 3 and len(written) >= 8 and len(said & written) < 0.15 * len(said):
        return True
    figures = set(_NUMBER.findall(description))
    if not figures or figures & set(_NUMBER.findall(body)):
        return False
    return any(
        _NUMBER.search(sentence) and len(said & set(terms(sentence))) >= max(2, len(said) / 2)
        for sentence in sentences(body[:20_000])
    )
