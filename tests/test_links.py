"""Links: made on saving, followed, surveyed, and repaired by a rename."""

import pytest

from world import POOL, fingerprint, put


@pytest.mark.parametrize("model", ["granite", "keywords"])
def test_a_new_note_is_linked_to_what_is_clearly_related_and_to_nothing_else(make_world, model):
    world = make_world(model=model)
    pool = world.write(**POOL)
    for title, body in (
        ("Staging port", "Staging uses port 8443."),
        ("Package manager", "The front end uses pnpm."),
        ("Refunds", "Refunds go back to the original card, in all cases."),
    ):
        assert world.call("links", name=world.write(title, body))["links"] == []
    reply = world.tool(
        "memory_store",
        title="No prepared statements",
        body="In transaction mode pgbouncer shares connections, so prepared statements break.",
    )
    assert f"Linked to {pool}." in reply
    assert [n["id"] for n in world.call("links", name=pool)["backlinks"]] == [
        "shop/no-prepared-statements"
    ]
    everywhere = world.write(
        "pgbouncer", "pgbouncer in transaction mode shares its connections.", everywhere=True
    )
    assert world.call("links", name=everywhere)["links"] == []


def test_the_graph(plain):
    notes = {
        "hub": "[[a#Top|see]], ![[Bee]], [[third]] and [[Missng note]]",
        "a": "| x | [[d\\|dee]] |",
        "b": "---\ntitle: Bee\n---\nIt is like the Lonely Island.",
        "c": "---\naliases: [third]\nup: '[[hub]]'\n---\nc",
        "d": "d",
        "missing-note": "---\ntitle: Lonely Island\n---\nalone",
    }
    for name, text in notes.items():
        put(plain.brain / f"shop/{name}.md", text)
    plain.sync()

    def names(*arguments):
        return [row["id"][5:] for row in plain.cortex(*arguments, "--json")]

    assert names("graph", "path", "d", "Bee") == ["d", "a", "hub", "b"]
    assert names("graph", "hubs") == ["hub", "a"] and names("graph", "orphans") == ["missing-note"]
    assert names("links", "b", "--suggest") == ["missing-note"]
    assert "Missng note  (did it mean shop/missing-note?)" in plain.tool(
        "memory_links", ask="broken"
    )
    assert (
        plain.tool("memory_links", ask="path", id="d", to="missing-note") == "No links join them."
    )
    plain.write("Missng note", "Here it is.")
    assert plain.tool("memory_links", ask="broken") == "None."


def test_a_rename_repairs_links_and_keeps_what_is_known_of_the_note(plain):
    old = plain.write("Pool size", "Twenty. See [[pool-size#Why]].")
    plain.call("update", name=old, draft={"append": "Since March."})
    plain.call("mute", name=old, muted=True)
    text = "---\r\nrelated:\r\n  - '[[{0}]]' # why\r\n---\r\n[[{1}#Why|the size]], ![[{2}]],"
    text += " `[[pool-size]]`, [[other]]\r\n\r\n```\r\n[[pool-size]]\r\n```\r\n"
    linking = put(plain.brain / "shop/a.md", text.format(old, "Pool Size", "pool-size"))
    put(plain.brain / "shop/other.md", "other")
    put(plain.brain / "depot/pool-size.md", "theirs")
    theirs = put(plain.brain / "depot/a.md", "[[pool-size]]")
    vault = put(plain.root / "vault/v.md", "[[Pool size]]").parent
    plain.cortex("source", "add", vault, "--include", "*.md")
    before = fingerprint(vault)

    new = plain.cortex("rename", old, "Connection limit", "--json")["id"]
    assert new == "shop/connection-limit" and not (plain.brain / f"{old}.md").exists()
    assert linking.read_bytes().decode() == text.format(new, new, new)
    assert theirs.read_text() == "[[pool-size]]" and fingerprint(vault) == before
    assert [n["id"] for n in plain.call("links", name=new)["backlinks"]] == ["shop/a", "vault/v"]
    note = plain.call("read", name=new)
    assert note["muted"] and f"[[{new}#Why]]" in note["body"]
    assert len(list((plain.brain / ".history" / new).iterdir())) == 2

    plain.write("Newer", "Thirty.", supersedes=[new])
    plain.tool("memory_update", id=new, action="rename", title="Old limit")
    assert plain.call("read", name="old-limit")["superseded_by"] == "shop/newer"
