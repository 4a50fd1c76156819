"""How long a review of 10,000 notes takes, and how long prompts take meanwhile."""

import random
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import filler
import sandbox
from world import POOL, POOL_PROMPT, put

NOTES = 10_000


def prompt_times(world, until):
    times = []
    while not until(times):
        started = time.perf_counter()
        assert world.prompt(POOL_PROMPT)
        times.append((time.perf_counter() - started) * 1000)
        time.sleep(0.05)
    return times


def main():
    chance, notes = random.Random(0), filler.notes(NOTES)
    with sandbox.user("minilm") as world:
        world.cortex("install")
        world.configure("review.auto", False)
        world.write(**POOL)
        for note in notes:
            links = [chance.choice(notes)["id"] + "x" * (chance.random() < 0.02) for _ in range(2)]
            text = f"# {note['title']}\n{note['body']} [[{links[0]}]] [[{links[1]}]]\n"
            put(world.brain / f"shop/{note['id']}.md", text)
        sandbox.embed(world, "minilm")
        world.call("status")
        for run in ("first", "second", "third"):
            started = time.perf_counter()
            report = world.cortex("review", "--json")
            print(f"{run} review: {time.perf_counter() - started:.1f} s, score {report['score']}")
        times = {"idle": prompt_times(world, lambda times: len(times) == 100)}
        with ThreadPoolExecutor(1) as pool:
            reviews = pool.submit(lambda: [world.call("review") for _ in range(3)])
            times["reviewing"] = prompt_times(world, lambda _: reviews.done())
        with subprocess.Popen(["nice", "-n", "19", sys.executable, "-c", "while 1: 0"]) as loop:
            times["beside an empty loop"] = prompt_times(world, lambda times: len(times) == 100)
            loop.kill()
        for name, found in times.items():
            p50, p95 = statistics.median(found), statistics.quantiles(found, n=20)[-1]
            print(f"{name}: {len(found)} prompts, p50 {p50:.0f} ms, p95 {p95:.0f} ms")


if __name__ == "__main__":
    main()
