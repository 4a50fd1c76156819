"""Fit the gate's calibrations on the prompt set, and write them into the engine.

Usage: CORTEX_MODELS=.cache/models .venv/bin/python bench/fit_gate.py
"""

import json
import tempfile
from pathlib import Path

import numpy as np

import promptset
from cortex_engine.index import sync
from cortex_engine.index.embedders.catalog import MODELS
from cortex_engine.index.store import Index
from cortex_engine.index.vectors import Space
from cortex_engine.notes.folders import BRAIN, Folder
from cortex_engine.recall import candidates, gate, query


def measure(model, cues):
    """Each prompt, with the id and the signals of each of its candidates."""
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        promptset.write_notes(home / "brain/shop", cues=cues)
        index = Index(home / "index.db")
        sync.reconcile(index, Folder(BRAIN, str(home / "brain")))
        space = Space(index, MODELS[model].load(home)) if model in MODELS else None
        while space and space.embed_waiting(100):
            pass
        return [
            (
                prompt,
                [
                    (found.entry.id.removeprefix("shop/"), found.signals)
                    for found in candidates.gather(
                        index, space, ["shop"], query.parse(prompt["prompt"])
                    )
                    if found.entry.is_current
                ],
            )
            for prompt in promptset.PROMPTS
        ]


def fit(measured):
    """Logistic regression, then the most generous bias that stays quiet and precise."""
    pairs = [
        (signals, note in prompt["relevant"])
        for prompt, found in measured
        for note, signals in found
        if note not in prompt["acceptable"]
    ]
    names = sorted(pairs[0][0])
    x = np.array([[1, *(signals[name] for name in names)] for signals, _ in pairs])
    y = np.array([label for _, label in pairs])
    penalty, w = np.diag([0, *(x[:, 1:].var(axis=0))]), np.zeros(x.shape[1])
    for _ in range(30):
        p = 1 / (1 + np.exp(-x @ w))
        w -= np.linalg.solve((x.T * (p * (1 - p))) @ x + penalty, x.T @ (p - y) + penalty @ w)
    weights = dict(zip(["bias", *names], w.tolist(), strict=True))
    options = [weights | {"bias": w[0] + shift} for shift in np.arange(-2, 4, 0.1)]
    figures = [promptset.score(outcomes(measured, option)) for option in options]
    best = max(n for n, f in enumerate(figures) if f.quiet >= 0.93 and f.precision >= 0.75)
    return {name: round(value, 3) for name, value in options[best].items()}


def outcomes(measured, weights):
    for prompt, found in measured:
        odds = {n: weights["bias"] + sum(weights[k] * v for k, v in s.items()) for n, s in found}
        yield prompt, [note for note in sorted(odds, key=odds.get)[::-1][:3] if odds[note] >= 0]


def main():
    calibrations = {}
    for model in ("keywords", *MODELS):
        for cues in (True, False):
            measured, name = measure(model, cues), model + "+cues" * cues
            calibrations[name] = fit(measured)
            print(f"{name:<14} {promptset.score(outcomes(measured, calibrations[name]))}")
    gate.CALIBRATIONS.write_text(json.dumps(calibrations, indent=2) + "\n")


if __name__ == "__main__":
    main()
