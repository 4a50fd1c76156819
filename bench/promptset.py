"""The prompt set, and the three figures by which recall is scored on it.

Notes, cues, prompts and labels in data/ are model-written and model-labelled.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from cortex_engine.notes import frontmatter

DATA = Path(__file__).with_name("data")


def _rows(name):
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


NOTES = _rows("notes.jsonl")
PROMPTS = _rows("prompts.jsonl")


def write_notes(folder, notes=NOTES, *, cues=True):
    folder.mkdir(parents=True, exist_ok=True)
    for note in notes:
        keys = {key: note.get(key) for key in ("title", "kind", "supersedes")}
        keys |= {"created": note["date"], "origin": "agent", "when": note["when"] if cues else None}
        text = frontmatter.edit("", keys, note["body"] + "\n")
        (folder / f"{note['id']}.md").write_text(text, encoding="utf-8")


@dataclass(frozen=True)
class Figures:
    hit: float  # of prompts that need a note, the share given one of theirs
    quiet: float  # of prompts that need none, the share given nothing but acceptable notes
    precision: float  # of the notes given, the share that are relevant or acceptable

    def __str__(self):
        return f"hit {self.hit:.2f}  quiet {self.quiet:.2f}  precision {self.precision:.2f}"


def score(outcomes):
    """`outcomes` pairs each prompt with the ids of the notes that it was given."""
    hits, quiets, right = [], [], []
    for prompt, given in outcomes:
        harmless = [note in prompt["relevant"] + prompt["acceptable"] for note in given]
        right += harmless
        if prompt["relevant"]:
            hits.append(any(note in prompt["relevant"] for note in given))
        else:
            quiets.append(all(harmless))
    return Figures(*(sum(side) / len(side) if side else 1.0 for side in (hits, quiets, right)))
