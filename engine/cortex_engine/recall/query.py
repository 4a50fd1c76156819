"""A request, cut down to what is worth matching."""

from dataclasses import dataclass

from cortex_engine.index.terms import terms
from cortex_engine.redaction import without_private
from cortex_engine.text import clean

# Characters kept from each end of a long request: people ask before or after what they paste.
_EACH_END = 500
_MOST_TERMS = 64


@dataclass(frozen=True)
class Query:
    text: str
    terms: tuple[str, ...]


def parse(request: str) -> Query:
    text = without_private(request).strip()
    if len(text) > 2 * _EACH_END:
        text = f"{text[:_EACH_END]}\n{text[-_EACH_END:]}"
    text = clean(text)
    found = list(dict.fromkeys(terms(text)))
    half = _MOST_TERMS // 2
    return Query(text, tuple(dict.fromkeys(found[:half] + found[-half:])))
