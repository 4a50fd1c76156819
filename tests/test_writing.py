from concurrent.futures import ThreadPoolExecutor

import pytest

from cortex_engine.errors import CortexError
from world import POOL, POOL_ID, POOL_PROMPT, eventually, fingerprint, ids, put


def test_a_note_is_markdown_with_its_origin_and_cues(plain):
    saved = plain.cortex(
        *("write", "Use pnpm", "--body", "-", "--when", "add a package", "--tags", "js,#Tools"),
        *("--about", "package.json", "--json"),
        stdin="We chose pnpm for its lock file.",
    )
    assert (saved["id"], saved["path"]) == ("shop/use-pnpm", str(plain.brain / "shop/use-pnpm.md"))
    note = plain.cortex("read", "use-pnpm", "--json")
    assert (note["kind"], note["origin"]) == ("decision", "user")
    assert (note["when"], note["tags"]) == (["add a package"], ["js", "tools"])
    assert plain.cortex("tags", "--json") == [{"tag": t, "notes": 1} for t in ("js", "tools")]


def test_titles_that_differ_only_in_symbols_or_script_make_separate_notes(plain):
    titles = ["C++ style", "C# style", "窑的温度", "釉的配方", "🏺", "../../up"]
    saved = [plain.write(title, f"about {title}") for title in titles]
    assert [plain.call("read", name=name)["title"] for name in saved] == titles
    assert len(list((plain.brain / "shop").glob("*.md"))) == len(titles)


def test_a_changed_value_is_saved_and_supersession_is_offered(world):
    first = "shop/rate-limit-is-100-a-minute"
    world.tool(
        "memory_store", title="Rate limit is 100 a minute", body="Rate limit is 100 a minute"
    )
    world.write(**POOL)
    reply = world.tool(
        "memory_store", title="Rate limit is 200 a minute", body="Rate limit is 200 a minute"
    )
    assert reply.startswith("Saved shop/rate-limit-is-200-a-minute")
    assert f'supersedes=["{first}"]' in reply and POOL_ID not in reply
    assert "`when` cues" in reply


def test_saving_the_same_note_twice_makes_one(plain):
    assert plain.write(**POOL) == plain.write(**POOL) == POOL_ID
    assert plain.write(POOL["title"], "Something else.") == POOL_ID + "-2"


def test_a_superseded_note_is_kept_but_never_injected(plain):
    plain.write(**POOL)
    new = plain.write(
        "Pool is now 40", "A second pgbouncer.", when=POOL["when"], supersedes=[POOL_ID]
    )
    assert ids(plain.prompt(POOL_PROMPT)) == [new]
    assert POOL_ID not in plain.start() + plain.subagent(POOL_PROMPT)
    assert plain.call("read", name=POOL_ID)["superseded_by"] == new
    assert plain.search(POOL_PROMPT) == [new, POOL_ID]

    plain.call("forget", name=new)
    assert ids(plain.prompt(POOL_PROMPT)) == [POOL_ID]


def test_of_two_notes_that_supersede_each_other_the_newer_stands(plain):
    for name, other, year in (("old", "new", 2024), ("new", "old", 2025)):
        text = f"---\ncreated: {year}-01-01\nsupersedes: [[{other}]]\n---\n{name} text"
        put(plain.brain / f"shop/{name}.md", text)
    assert [plain.call("read", name=n)["superseded_by"] for n in ("old", "new")] == [
        "shop/new",
        None,
    ]


def test_forget_and_restore(plain):
    plain.write(**POOL)
    before = (plain.brain / f"{POOL_ID}.md").read_bytes()
    assert f"cortex restore {POOL_ID}" in plain.cortex("forget", POOL["title"])
    assert plain.search("pgbouncer") == [] and plain.cortex("restore", "--json") == [POOL_ID]
    assert plain.write(POOL["title"], "Another note of that name.") != POOL_ID
    plain.cortex("restore", POOL_ID)
    assert (plain.brain / f"{POOL_ID}.md").read_bytes() == before
    assert plain.search("pgbouncer") == [POOL_ID]


def test_a_replaced_body_can_be_restored(plain):
    plain.write(**POOL)
    plain.tool("memory_update", id=POOL_ID, body="Nonsense.")
    plain.cortex("restore", POOL_ID)
    note = plain.call("read", name=POOL_ID)
    assert (note["body"], note["origin"]) == (POOL["body"], "user")


def test_append_adds_to_the_note_or_makes_it(plain):
    for line in ("First.", "Second."):
        plain.cortex("write", "Log", "--body", line, "--append")
    assert plain.call("read", name="log")["body"] == "First.\n\nSecond."


def test_an_append_straight_after_a_hand_edit_keeps_both(plain):
    path = plain.brain / f"{plain.write(**POOL)}.md"
    path.write_text(
        path.read_text().replace("---\n", "---\nowner: ops # ask first\n", 1) + "Mine.\n"
    )
    plain.tool("memory_update", id=POOL_ID, append="Theirs.")
    assert "owner: ops # ask first" in path.read_text()
    assert path.read_text().endswith("Mine.\n\nTheirs.\n")


def test_a_note_with_broken_frontmatter_is_not_rewritten(plain):
    path = put(plain.brain / "shop/broken.md", "---\ntitle: a: b\n---\ntext")
    assert "line 2" in plain.fails("update", "broken", "--append", "more")
    assert path.read_text() == "---\ntitle: a: b\n---\ntext"
    assert "1 note to mend" in plain.status_line()


def test_hand_edits_moves_and_deletions_are_picked_up(world):
    path = world.brain / f"{world.write(**POOL)}.md"
    path.write_text("Our ceramics cool overnight before anyone unloads them.")
    found = lambda: world.call("search", query="ceramics", limit=1, everywhere=False)  # noqa: E731
    eventually(lambda: "overnight" in found()[0]["passage"])
    put(world.brain / "shop/deep/er/new.md", "Slip is liquid clay.")
    eventually(lambda: "shop/deep/er/new" in world.search("slip"))
    (world.brain / "shop/deep").rename(world.brain / "shop/moved.d")
    path.unlink()
    eventually(lambda: world.search("slip ceramics") == ["shop/moved.d/er/new"])


def test_searching_changes_no_file(plain):
    plain.write(**POOL)
    before = fingerprint(plain.brain)
    with ThreadPoolExecutor(20) as threads:
        results = list(threads.map(plain.search, ["pgbouncer"] * 200))
    assert results == [[POOL_ID]] * 200 and fingerprint(plain.brain) == before


def test_writers_at_once_each_get_a_note(plain):
    with ThreadPoolExecutor(8) as threads:
        saved = list(threads.map(lambda n: plain.write("Same title", f"body {n}"), range(24)))
    assert {plain.call("read", name=name)["body"] for name in saved} == {
        f"body {n}" for n in range(24)
    }


def test_links_backlinks_and_a_broken_link_that_heals(plain):
    plain.write(**POOL)
    runbook = plain.write("Runbook", f"See [[{POOL['title']}]] and [[on-call|who]].")
    assert plain.cortex("links", runbook, "--json")["broken"] == ["on-call"]
    assert f"backlinks: {runbook}" in plain.tool("memory_links", id=POOL_ID)
    plain.write("On call", "Ask ops.")
    edges = plain.cortex("graph", "--json")["edges"]
    assert [(e["to"], e["broken"]) for e in edges] == [(POOL_ID, False), ("shop/on-call", False)]


def test_mistakes_name_the_cause(plain):
    plain.write(**POOL)
    plain.write("Style", "project")
    plain.write("Style", "global", everywhere=True)
    assert f"the nearest is {POOL_ID}" in plain.fails("read", "conection-pool-capped")
    assert "global/style, shop/style" in plain.fails("read", "style")
    assert "title and a body" in plain.fails("write", "T", "--body", "<private>all</private>")
    assert "nearest" in plain.fails("write", "T", "--body", "b", "--supersedes", "stile")
    assert "cannot supersede itself" in plain.fails("update", POOL_ID, "--supersedes", POOL_ID)
    assert "2 MB" in plain.fails("write", "T", "--body", "-", stdin="x " * 1_100_000)
    assert plain.call("status")["notes"] == 3


def test_a_brain_that_cannot_be_written_is_shown_until_it_recovers(plain):
    obstacle = put(plain.brain / "shop", "a file where the folder should be")
    for _ in range(5):
        with pytest.raises(CortexError, match="cannot be written"):
            plain.tool("memory_store", **POOL)
    assert "⚠ cannot save notes" in plain.status_line()
    assert "cannot save notes" in plain.run("doctor").stdout
    obstacle.unlink()
    plain.tool("memory_store", **POOL)
    assert "⚠" not in plain.status_line()


def test_the_brain_can_live_elsewhere(plain):
    plain.write(**POOL)
    elsewhere = plain.root / "my notes"
    assert "still in" in plain.run("config", "set", "brain.path", elsewhere).stderr
    (plain.brain / "shop").rename(elsewhere / "shop")
    plain.sync()
    assert plain.call("read", name=POOL_ID)["path"] == str(elsewhere / f"{POOL_ID}.md")


def test_a_brain_that_is_away_is_not_made_again(plain):
    elsewhere = plain.root / "notes"
    plain.cortex("config", "set", "brain.path", elsewhere)
    plain.write(**POOL)
    plain.cortex("stop")
    elsewhere.rename(plain.root / "unplugged")
    assert "is missing" in plain.fails("write", "T", "--body", "b") and not elsewhere.exists()
    eventually(lambda: "the brain unavailable" in plain.cortex("status"))


def test_forgetting_the_middle_of_a_chain_revives_nothing(plain):
    chain = []
    for size in (50, 30, 20):
        chain.append(
            plain.write(f"Pool {size}", f"It is {size}.", when=POOL["when"], supersedes=chain[-1:])
        )
    plain.call("forget", name=chain[1])
    assert ids(plain.prompt(POOL_PROMPT)) == [chain[2]]


def test_a_new_note_inherits_nothing_from_a_deleted_one(plain):
    plain.call("mute", name=plain.write(**POOL), muted=True)
    (plain.brain / f"{POOL_ID}.md").unlink()
    plain.sync()
    assert ids(plain.prompt(POOL_PROMPT)) == [] and plain.write(**POOL) == POOL_ID
    assert ids(plain.prompt(POOL_PROMPT)) == [POOL_ID]
    plain.tool("memory_update", id=POOL_ID, append="More.")
    (plain.brain / f"{POOL_ID}.md").unlink()
    plain.sync()
    assert "no earlier version" in plain.fails("restore", plain.write(**POOL))


def test_a_body_that_is_read_and_written_back_is_unchanged(plain):
    put(plain.brain / "shop/n.md", "# Generics\nUse List<String> && more.")
    body = plain.tool("memory_get", id="n").splitlines()[1]
    plain.tool("memory_update", id="n", body=body)
    note = plain.call("read", name="n")
    assert (note["title"], note["body"]) == ("Generics", "Use List<String> && more.")
