"""A shared brain on PostgreSQL: its recall beside SQLite's, searches under load, and a kill.

python bench/team.py [parity] [load]
"""

import collections
import contextlib
import itertools
import os
import random
import signal
import statistics
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx

import filler
import promptset
import sandbox
from cortex_engine.recall.evaluation import figures
from promptset import NOTES, PROMPTS
from served import bearer, serving
from servers import Postgres
from speed import Random
from world import CORTEX

CLIENTS, PER_SECOND, SECONDS = 50, 10, 60
SHARED = ("--host", "127.0.0.1", "--port", 0)


def parity(postgres):
    """Each store indexes the notes for itself."""
    for name in NOTES:
        for url in ("", postgres.database()):
            with sandbox.user() as world:
                world.configure("store.url", url)
                promptset.write_notes(world.brain / "shop", NOTES[name])
                world.sync()
                answers = promptset.through_hook(world, PROMPTS[name])
            found = figures(answers) | {"mrr": figures([a for a in answers if a.ranked])["mrr"]}
            told = ", ".join(
                f"{key} {found[key]:.3f}" for key in ("hit", "quiet", "precision", "mrr")
            )
            print(f"{name}, {'PostgreSQL' if url else 'SQLite'}: {told}", flush=True)


def load(postgres):
    """The notes are drawn from the filler's words, and have random vectors."""
    url, chance = postgres.database(), random.Random(0)
    words = " ".join(note["body"] for note in filler.notes(9000)).split()
    with sandbox.user() as first, sandbox.user() as second:
        (first.enter().brain / "shop").mkdir(parents=True)
        for n in range(100_000):
            (first.brain / f"shop/n{n}.md").write_text(" ".join(chance.choices(words, k=25)))
        first.configure("review.auto", False)
        sandbox.embed(first, embedder=Random())
        started = time.monotonic()
        done = subprocess.run(
            [CORTEX, "store", "move", url], check=True, capture_output=True, text=True
        )
        print(f"{done.stdout.strip()} {time.monotonic() - started:.0f} s", flush=True)
        for key, value in (
            ("store.url", url),
            ("brain.path", str(first.brain)),
            ("review.auto", False),
        ):
            second.configure(key, value)
        tokens = [bearer(first, f"client{n}", "shop") for n in range(CLIENTS)]
        with serving(first.enter(), *SHARED) as one, serving(second.enter(), *SHARED) as other:
            for world in (first, second):
                world.sync()
            time.sleep(20)  # each engine looks over the folder once
            searches([one, other], tokens)
            kill(first, [one, other], tokens)


def searches(servers, tokens):
    """They come at random moments, whether or not the earlier ones have been answered."""
    prompts, chance = [row["prompt"] for row in PROMPTS["shipping"]], random.Random(1)
    clients = [
        httpx.Client(base_url=server.base_url, headers=token, trust_env=False, timeout=30)
        for token, server in zip(tokens, itertools.cycle(servers))
    ]

    def search(client, prompt, due):
        assert len(client.get("/api/search", params={"q": prompt}).raise_for_status().json()) <= 10
        return (time.perf_counter() - due) * 1000

    for client in clients:
        search(client, prompts[0], 0)
    with ThreadPoolExecutor(CLIENTS) as pool:
        due, asked = time.perf_counter(), []
        for n in range(PER_SECOND * SECONDS):
            due += chance.expovariate(PER_SECOND)
            time.sleep(max(due - time.perf_counter(), 0))
            asked.append(pool.submit(search, clients[n % CLIENTS], prompts[n % len(prompts)], due))
    times = [one.result() for one in asked]
    p95 = statistics.quantiles(times, n=20)[-1]
    print(
        f"{len(times)} searches: median {statistics.median(times):.0f} ms, p95 {p95:.0f} ms",
        flush=True,
    )


def kill(victim, servers, tokens):
    """A writer that gets no answer tries the other server, with the same key."""
    acknowledged, retried, stop = {}, [], threading.Event()

    def write(token):
        while not stop.is_set():
            key = uuid.uuid4().hex
            note = {"key": key, "draft": {"title": f"Write {key[:8]}", "body": f"It holds {key}."}}
            for server in random.sample(servers, 2):
                with contextlib.suppress(httpx.HTTPError):
                    reply = server.post("/api/deliver", json=note, headers=token).raise_for_status()
                    acknowledged[key] = reply.json()["id"]
                    break
                retried.append(key)

    engine = victim.call("status")["engine"]["pid"]
    with ThreadPoolExecutor(8) as pool:
        writers = [pool.submit(write, token) for token in tokens[:8]]
        time.sleep(5)
        before = len(acknowledged)
        servers[0].process.kill()
        os.kill(engine, signal.SIGKILL)
        time.sleep(5)
        stop.set()
    assert not any(writer.result() for writer in writers)
    copies = collections.Counter(path.stem[6:14] for path in victim.brain.glob("shop/write-*.md"))
    lost = sum(
        key not in servers[1].get("/api/note", params={"name": name}, headers=token).text
        for (key, name), token in zip(acknowledged.items(), itertools.cycle(tokens))
    )
    print(
        f"{len(acknowledged)} writes acknowledged, {before} before the kill; {len(retried)} retried"
    )
    print(f"{lost} lost, {sum(n > 1 for n in copies.values())} doubled")


def main(*names):
    with contextlib.closing(Postgres(durable=True)) as postgres:
        for part in (parity, load):
            if not names or part.__name__ in names:
                part(postgres)


if __name__ == "__main__":
    main(*sys.argv[1:])
