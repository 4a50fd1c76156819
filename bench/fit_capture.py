"""Fit the weights by which capture judges sentences, and cross-validate them.

    .venv/bin/python bench/fit_capture.py [--write]

data/wording holds model-written prompts, with the spans worth keeping marked as ⟦label|words⟧ by
the same model, and pairs of an earlier and a later statement. In `whole.txt` a mark covers the
whole prompt. The recall prompts are added as ordinary requests. data/lives is not fitted on.
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import lab
import promptset
from cortex_engine.capture import revisions, scales, statements, wording
from cortex_engine.index.store import Index

DATA = promptset.DATA / "wording"
FOLDS = 5
LASTING = ("order", "fact", "personal")
# How freely a feature's weight may grow, by its first character: forms, then families of words.
FREEDOM = {"!": 4.0, "#": 2.0}


def marked(line):
    """The prompt, and each span's start, end and label."""
    text, spans = "", []
    parts = re.split(r"⟦(\w+)\|(.*?)⟧", line.replace("\\n", "\n"), flags=re.S)
    for plain, label, words in zip(parts[::3], [*parts[1::3], ""], [*parts[2::3], ""], strict=True):
        text += plain
        spans += [(len(text), len(text) + len(words), label)] * bool(label)
        text += words
    return text, spans


def prompts():
    found = {
        p.stem: list(map(marked, p.read_text("utf-8").splitlines()))
        for p in sorted(DATA.glob("*.txt"))
    }
    found["ordinary"] = [
        (p["prompt"], []) for name in promptset.SETS for p in promptset.PROMPTS[name]
    ]
    return found


def examples(name, labelled):
    """For each question, rows of features, the answer and a weight."""
    rows = defaultdict(list)
    for text, spans in labelled:
        sentences, previous = wording.sentences(text), None
        if name == "whole" and spans and len(sentences) > 1:
            continue
        for sentence, features in zip(sentences, wording.features(sentences), strict=True):
            overlap = min(8, len(sentence.text) // 2)
            span = next(
                (s for s in spans if min(s[1], sentence.end) - max(s[0], sentence.start) > overlap),
                None,
            )
            label = span[2] if span else ""
            if previous and previous[2] in LASTING:
                rows["joins"].append((features, span == previous, 1))
            if not span or span != previous:
                rows["lasting"].append(
                    (features, label in LASTING, 0.3 if label == "doubtful" else 1)
                )
                if label in LASTING:
                    rows["fact"].append((features, label == "fact", 1))
                    rows["personal"].append((features, label == "personal", 1))
                    for start, own in statements.clauses(sentence.text) if name != "whole" else ():
                        rows["apart"].append((own, sentence.start + start <= span[0] + 5, 1))
                else:
                    rows["doubtful"].append((features, label == "doubtful", 1))
            previous = span
    return rows


def fit(rows, strength=2.0, least=2):
    """Logistic regression with a ridge, by accelerated gradient descent on a sparse matrix."""
    counts = Counter(name for features, *_ in rows for name in features)
    names = ["#bias", *sorted(name for name, count in counts.items() if count >= least)]
    column = {name: n for n, name in enumerate(names)}
    cells = [
        (row, column[name], value)
        for row, (features, *_) in enumerate(rows)
        for name, value in {
            **(features if isinstance(features, dict) else dict.fromkeys(features, 1)),
            "#bias": 1,
        }.items()
        if name in column
    ]
    at_row, at_column, values = map(np.array, zip(*sorted(cells), strict=True))
    answers, shares = (np.array([row[n] for row in rows], float) for n in (1, 2))
    ridge = np.array([0.01, *(strength / FREEDOM.get(name[0], 1) ** 2 for name in names[1:])])
    busiest = np.bincount(at_row, np.abs(values))[at_row]
    step = 1 / (np.bincount(at_column, np.abs(values) * busiest * shares[at_row]) / 4 + ridge)
    weights = ahead = np.zeros(len(names))
    for turn in range(600):
        chances = 1 / (1 + np.exp(-np.bincount(at_row, values * ahead[at_column])))
        slope = (
            np.bincount(at_column, values * ((chances - answers) * shares)[at_row]) + ridge * ahead
        )
        before, weights = weights, ahead - step * slope
        ahead = weights + turn / (turn + 3) * (weights - before)
    return {
        n: round(w, 2)
        for n, w in zip(names, weights.tolist(), strict=True)
        if abs(w) >= 0.04 or n == "#bias"
    }


def fit_all(by_file):
    questions = sorted({question for rows in by_file.values() for question in rows})
    return {q: fit([row for rows in by_file.values() for row in rows[q]]) for q in questions}


def score(labelled, weights):
    tally = Counter()
    for text, spans in labelled:
        found = [
            (text.find(s.text[:30]), s) for s in statements.find(text, weights) if not s.is_faint
        ]
        places = [(start, start + len(s.text), s) for start, s in found]
        for start, end, statement in places:
            is_worth = any(start < span[1] and span[0] < end for span in spans)
            tally["inbox" if statement.is_doubtful else "saved", is_worth] += 1
        for first, last, label in spans:
            saved = [
                s for start, end, s in places if start < last and first < end and not s.is_doubtful
            ]
            if label in LASTING:
                tally["caught", bool(saved)] += 1
                tally[
                    "placed", saved[0].is_personal == (label == "personal") if saved else None
                ] += 1
    return tally


def share(tally, key):
    total = tally[key, True] + tally[key, False]
    return f"{tally[key, True] / total:.2f} ({tally[key, True]} of {total})" if total else ""


def pairs(space):
    """The labelled pairs, and as many again three times over that are paired by chance."""
    rows = [
        line.split("\t")
        for p in sorted(DATA.glob("*.tsv"))
        for line in p.read_text("utf-8").splitlines()
    ]
    chance = random.Random(0)
    rows += [
        ["unrelated", chance.choice(rows)[1], chance.choice(rows)[2]] for _ in range(3 * len(rows))
    ]
    return [
        (
            revisions.features(old, new, space and revisions.meaning_of(space, old, new)),
            label in ("replaces", "same"),
            1,
            (label, old, new),
        )
        for label, old, new in rows
    ]


def main(write=""):
    labelled = prompts()
    by_file = {name: examples(name, rows) for name, rows in labelled.items()}
    weights = fit_all(by_file)
    tallies = defaultdict(Counter)
    for fold in range(FOLDS):
        # In runs of 20 lines, which keeps a prompt with the look-alike that follows it.
        held = {
            name: [p for n, p in enumerate(rows) if n // 20 % FOLDS == fold]
            for name, rows in labelled.items()
        }
        rest = {
            name: examples(name, [p for n, p in enumerate(rows) if n // 20 % FOLDS != fold])
            for name, rows in labelled.items()
        }
        own = fit_all(rest)
        for name, rows in held.items():
            tallies[name] += score(rows, own)
    print("| File | Orders caught | Saved, and worth it | Rightly global or not | Junk | Inbox |")
    for name, tally in (tallies | {"all": sum(tallies.values(), Counter())}).items():
        asked = len(labelled.get(name, ())) or sum(map(len, labelled.values()))
        *cells, inbox = (share(tally, key) for key in ("caught", "saved", "placed", "inbox"))
        print(f"| {name} | {' | '.join(cells)} | {tally['saved', False]} in {asked} | {inbox} |")
    with tempfile.TemporaryDirectory() as home:
        granite = lab.embedded(Path(home), Index(Path(home)), "granite")
        for question, space in (("replaces", None), ("replaces by meaning", granite)):
            rows, replaced = pairs(space), defaultdict(list)
            weights[question] = fit(rows, 0.2, 1)
            for fold in range(FOLDS):
                own = {
                    question: fit([row for n, row in enumerate(rows) if n % FOLDS != fold], 0.2, 1)
                }
                for *_, (label, old, new) in rows[fold::FOLDS]:
                    meaning = space and revisions.meaning_of(space, old, new)
                    replaced[label].append(revisions.judge(old, new, meaning, own)[1])
            print(
                question,
                {label: f"{np.mean(found):.3f}" for label, found in sorted(replaced.items())},
            )
    if write == "--write":
        scales.WEIGHTS.write_text(
            json.dumps(weights, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
