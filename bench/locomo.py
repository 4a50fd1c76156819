"""`cortex search` on LoCoMo (Maharana et al., ACL 2024; CC BY-NC 4.0), which is not shipped.

    .venv/bin/python bench/locomo.py LOCOMO.json [MODEL]

One note for each session of dialogue, one brain for each conversation. The figure is the share of a
question's evidence sessions in the top k, and 1 where it has none.
"""

import json
import re
import statistics
import sys
from pathlib import Path

import sandbox


def conversations(path):
    """For each: the notes by name, and each question with the names of its evidence."""
    for sample in json.loads(path.read_bytes()):
        talk = sample["conversation"]
        notes = {
            name: f"# Conversation of {talk[f'{name}_date_time']}\n\n"
            + "\n".join(f"{turn['speaker']}: {turn['text']}" for turn in turns)
            for name, turns in talk.items()
            if re.fullmatch(r"session_\d+", name)
        }
        yield notes, [(qa["question"], _sessions(qa["evidence"])) for qa in sample["qa"]]


def _sessions(evidence):
    return {f"session_{number}" for item in evidence for number in re.findall(r"D:?(\d+):", item)}


def main(path, model="granite"):
    shares = {1: [], 5: [], 10: []}
    for notes, questions in conversations(Path(path).resolve()):
        with sandbox.user(model) as world:
            (world.brain / "shop").mkdir(parents=True)
            for name, text in notes.items():
                (world.brain / f"shop/{name}.md").write_text(text, encoding="utf-8")
            sandbox.embed(world, model)
            for question, evidence in questions:
                found = [note.removeprefix("shop/") for note in world.search(question)]
                for k, row in shares.items():
                    row.append(len(evidence & set(found[:k])) / len(evidence) if evidence else 1)
    for k, row in shares.items():
        margin = 1.96 * statistics.stdev(row) / len(row) ** 0.5
        print(f"R@{k} {statistics.mean(row):.3f} ± {margin:.3f} ({len(row)} questions)")


if __name__ == "__main__":
    main(*sys.argv[1:])
