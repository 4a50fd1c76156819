"""What the property tests draw their input from."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

QUICK = settings(max_examples=50, deadline=None, suppress_health_check=[HealthCheck.too_slow])

WORD = st.text("abcxyzé", min_size=1, max_size=6)


def soup(*pieces):
    """Text made mostly of the pieces that a parser gives a meaning to."""
    part = st.one_of(st.sampled_from(pieces), WORD, st.text(max_size=2))
    return st.lists(part, max_size=20).map("".join)


def json_of(keys, words):
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | words
    return st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
        max_leaves=8,
    )


JSON = json_of(st.sampled_from(["prompt", "relevant", "previous"]), st.text(max_size=5))
