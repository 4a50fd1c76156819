"""Logistic scores over named features, with the weights that bench/fit_capture.py fitted."""

import functools
import json
import math
from collections.abc import Collection, Mapping
from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights.json")

Weights = Mapping[str, Mapping[str, float]]  # by question, then by feature


def chance(question: str, features: Collection[str], weights: Weights | None = None) -> float:
    own = (weights or _shipped())[question]
    values = features if isinstance(features, Mapping) else dict.fromkeys(features, 1)
    odds = own["#bias"] + sum(own.get(name, 0) * value for name, value in values.items())
    return 1 / (1 + math.exp(-max(odds, -30)))


@functools.cache
def _shipped() -> Weights:
    return dict(json.loads(WEIGHTS.read_bytes()))
