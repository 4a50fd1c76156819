"""From a candidate's signals to a score. Pure functions, with weights from bench/fit_gate.py."""

import functools
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from cortex_engine.index.store import Entry, Stored
from cortex_engine.recall.candidates import Candidate

# Each calibration's bias is set so that its best threshold falls here.
THRESHOLD = 0.5
CALIBRATIONS = Path(__file__).with_name("calibrations.json")


@dataclass(frozen=True)
class Match:
    entry: Entry
    passage: Stored
    signals: dict[str, float]
    score: float


def calibration_name(model: str, signals: Mapping[str, float]) -> str:
    """A note is judged by what it has: a vector or not yet, cues or none."""
    return (model if "meaning" in signals else "keywords") + ("+cues" * ("cue_words" in signals))


def rank(candidates: Iterable[Candidate], model: str) -> list[Match]:
    matches = [Match(c.entry, c.passage, c.signals, _score(model, c.signals)) for c in candidates]
    return sorted(matches, key=lambda match: (-match.score, match.entry.id))


def _score(model: str, signals: Mapping[str, float]) -> float:
    weights = _calibrations()[calibration_name(model, signals)]
    odds = weights["bias"] + sum(weights[name] * value for name, value in signals.items())
    return 1 / (1 + math.exp(-odds))


@functools.cache
def _calibrations() -> dict[str, dict[str, float]]:
    return dict(json.loads(CALIBRATIONS.read_bytes()))
