"""How often a note is linked to another by likeness, rightly and by chance.

    .venv/bin/python bench/related.py [MODEL]

The prompt sets' notes hold links that their writer made; those are taken out and looked for. A note
set among those of another code base has nothing that it should be linked to.
"""

import itertools
import re
import sys
import tempfile
from pathlib import Path

import numpy as np

import lab
import promptset
from cortex_engine.recall import likeness
from promptset import NOTES, SETS

LINK = re.compile(r"\[\[(.*?)\]\]")


def main(model="granite"):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        for name in SETS:
            plain = [note | {"body": LINK.sub("", note["body"])} for note in NOTES[name]]
            promptset.write_notes(home / "brain" / name, plain)
        index = lab.index_of(home)
        space = None if model == "keywords" else lab.embedded(home, index, model)
        entries = index.in_scopes(SETS)
        matrix = likeness.vectors(index, space, entries, SETS)
    alike, row = matrix @ matrix.T, {entry.id: n for n, entry in enumerate(entries)}
    np.fill_diagonal(alike, 0)
    of = {name: [entry.scope == name for entry in entries] for name in SETS}
    pairs = itertools.permutations(SETS, 2)
    foreign = np.concatenate([alike[of[a]][:, of[b]].max(axis=1) for a, b in pairs])
    own = np.concatenate([alike[of[name]][:, of[name]].max(axis=1) for name in SETS])
    written = np.array(
        [
            alike[row[f"{name}/{note['id']}"], row[f"{name}/{target}"]]
            for name in SETS
            for note in NOTES[name]
            for target in LINK.findall(note["body"])
            if f"{name}/{target}" in row
        ]
    )
    print(f"| Likeness | Of {len(written)} written links | Notes with any | In a foreign brain |")
    for least in (likeness.CLEAR, likeness.LOOSE):
        shares = " | ".join(f"{(side >= least).mean():.2f}" for side in (written, own, foreign))
        print(f"| {least} | {shares} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
