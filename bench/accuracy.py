"""The shipped gate on the prompt sets, through the installed hook.

    .venv/bin/python bench/accuracy.py [MODEL]

The weights were fitted on these sets, and all but `shipping` lend the model its reference
requests. So this shows that the product does what the fit did; for what to expect on other notes,
see the cross-validation that fit_gate.py prints.
"""

import sys

import promptset
import sandbox
from cortex_engine.recall.evaluation import figures
from promptset import NOTES, PROMPTS, SETS


def main(model="granite"):
    for cues in (True, False):
        answers = {}
        for name in SETS:
            with sandbox.user(model) as world:
                promptset.write_notes(world.brain / "shop", NOTES[name], cues=cues)
                sandbox.embed(world, model)
                answers[name] = promptset.through_hook(world, PROMPTS[name])
        everything = [answer for part in answers.values() for answer in part]
        for label, part in (answers | {"all": everything}).items():
            cells = " | ".join(promptset.summary(part, intervals=True))
            across = figures([answer for answer in part if answer.ranked])["mrr"]
            print(f"| {'with' if cues else 'without'} | {label} | {cells} | {across:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
