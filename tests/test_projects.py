import shutil

import pytest

from cortex_engine.errors import CortexError
from cortex_engine.projects import normalise_remote
from world import POOL, POOL_PROMPT, git, ids


@pytest.mark.parametrize(("first", "second"), [("north/api", "south/api"), ("a-b/c", "a/b-c")])
def test_repositories_with_similar_names_share_nothing(plain, first, second):
    ours, theirs = plain.repository(first), plain.repository(second)
    note = plain.write(
        "Mascot", "the mascot is a heron", ours, when=["what is the mascot"], pinned=True
    )

    def everything(folder):
        ask = "what is the mascot"
        return [
            plain.prompt(ask, cwd=folder),
            plain.start(str(folder), cwd=folder),
            plain.subagent(ask, cwd=folder),
            plain.tool("memory_search", cwd=folder, query=ask),
        ]

    assert all("heron" in text for text in everything(ours))
    assert not any("heron" in text for text in everything(theirs))
    with pytest.raises(CortexError, match="no note"):
        plain.tool("memory_get", cwd=theirs, id=note)
    assert plain.cortex("search", "heron", "--all", "--json", cwd=theirs)[0]["id"] == note


def test_worktrees_subfolders_and_symlinks_share_one_memory(plain):
    git(plain.project, "commit", "--allow-empty", "-m", "start")
    git(plain.project, "worktree", "add", plain.root / "feature")
    note = plain.write(**POOL, cwd=plain.root / "feature")
    git(plain.project, "worktree", "remove", plain.root / "feature")
    (plain.project / "src").mkdir()
    (plain.root / "link").symlink_to(plain.project)
    for folder in (plain.project, plain.project / "src", plain.root / "link"):
        assert ids(plain.prompt(POOL_PROMPT, cwd=folder)) == [note]


def test_a_moved_repository_keeps_its_memory(plain):
    folder = plain.repository("before")
    note = plain.write(**POOL, cwd=folder)
    moved = folder.rename(plain.root / "after")
    assert plain.search("pgbouncer", cwd=moved) == [note]
    shutil.rmtree(moved)
    assert plain.search("pgbouncer", cwd=plain.repository("unrelated")) == []


def test_a_second_clone_shares_the_memory_even_if_the_remote_came_later(plain):
    note = plain.write(**POOL)
    git(plain.project, "remote", "add", "origin", "git@example.invalid:Pots/shop.git")
    plain.start()
    clone = plain.repository("again", remote="https://me:pw@example.invalid/pots/shop")
    assert plain.search("pgbouncer", cwd=clone) == [note]


def test_remotes_are_compared_without_scheme_port_or_credentials():
    assert normalise_remote("ssh://git@example.invalid:2222/a/b.git/") == "example.invalid/a/b"
    assert normalise_remote("https://u:p@ss@example.invalid/a/b") == "example.invalid/a/b"


def test_outside_git_the_project_is_the_starting_folder(plain):
    folder = plain.root / "sketches"
    (folder / "inner").mkdir(parents=True)
    note = plain.write(**POOL, cwd=folder)
    assert plain.search("pgbouncer", cwd=folder / "inner") == []
    git(folder, "init")
    assert plain.search("pgbouncer", cwd=folder) == [note]


def test_a_folder_called_global_is_not_the_global_scope(plain):
    plain.write(**POOL, cwd=plain.repository("global"))
    everywhere = plain.write("Tabs", "I prefer tabs to pgbouncer.", everywhere=True)
    assert plain.search("pgbouncer") == [everywhere]


@pytest.mark.parametrize("in_git", [True, False])
def test_off_silences_one_project_and_its_subfolders(plain, in_git):
    folder = plain.repository("work") if in_git else plain.root / "work"
    (folder / "sub").mkdir(parents=True)
    note = plain.write(**POOL, everywhere=True)
    plain.cortex("off", cwd=folder)
    for cwd in (folder, folder / "sub"):
        assert plain.start(cwd=cwd) == plain.prompt(POOL_PROMPT, cwd=cwd) == ""
        assert plain.subagent(POOL_PROMPT, cwd=cwd) == POOL_PROMPT
        assert plain.status_line(cwd=cwd) == "cortex · off"
        assert plain.call("why", cwd, limit=5) == []
        with pytest.raises(CortexError, match="switched Cortex off"):
            plain.tool("memory_store", cwd=cwd, **POOL)
    assert ids(plain.prompt(POOL_PROMPT)) == [note]
    plain.cortex("on", cwd=folder)
    assert ids(plain.prompt(POOL_PROMPT, cwd=folder / "sub")) == [note]


def test_another_repository_at_the_same_path_starts_empty(plain):
    folder = plain.repository("app", remote="git@example.invalid:a/app.git")
    note = plain.write(**POOL, cwd=folder)
    folder.rename(plain.root / "archived")
    assert (
        plain.search("pgbouncer", cwd=plain.repository("app", remote="git@example.invalid:b/x.git"))
        == []
    )
    assert plain.search("pgbouncer", cwd=plain.root / "archived") == [note]


def test_the_brain_alone_tells_whose_notes_are_whose(plain, make_world):
    folders = [plain.repository(name) for name in ("north/api", "south/api")]
    notes = [plain.write("Mascot", "A heron.", cwd=folder) for folder in folders]
    moved = make_world(model="keywords")
    shutil.copytree(plain.brain, moved.brain)
    assert moved.search("heron", cwd=moved.repository("api")) == []
    assert [moved.search("heron", cwd=folder) for folder in folders[::-1]] == [
        [n] for n in notes[::-1]
    ]


def test_a_shared_note_is_superseded_only_where_its_successor_is_seen(plain):
    shared, other = plain.write(**POOL, everywhere=True), plain.repository("other")
    ours = plain.write("Pool here", "It is 40.", when=POOL["when"], supersedes=[shared])
    assert ids(plain.prompt(POOL_PROMPT)) == [ours]
    assert ids(plain.prompt(POOL_PROMPT, cwd=other)) == [shared]
