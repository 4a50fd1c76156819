"""Each conversation starts where the last one stopped."""

import re
import subprocess

from cortex_engine.text import tokens
from talk import Talk
from world import git, ids

GOAL = "add a retry loop to the invoice uploader"
STOPPED = "The loop is in. The backoff test still fails on the third attempt."


def working(world, **options):
    talk = Talk(world, **options)
    talk.starts()
    talk.says("what does git status say?").runs("git status").replies("Clean.")
    talk.says(GOAL).edits("src/upload.py").replies(STOPPED).says("thanks").stops("You're welcome!")
    return talk


def mention(wakeup):
    return "".join(re.findall(r"(?s)The last conversation here:.*?</note>", wakeup))


def test_one_note_is_kept_current_and_is_mentioned_once_its_conversation_has_ended(plain):
    talk = working(plain, branch="feature/retry")
    (note,) = plain.brain.glob("shop/handoffs/*.md")
    assert GOAL in note.read_text() and STOPPED in note.read_text()
    assert mention(Talk(plain).starts()) == "" and GOAL not in Talk(plain).starts()

    talk.hook(
        "post-compact",
        "PostCompact_manual",
        compact_summary="<summary>Chose a jitter of 20%.</summary>",
    )
    talk.edits("tests/test_backoff.py", path=talk.path.with_suffix("") / "subagents/agent-a1.jsonl")
    talk.calls("Edit", "String not found", failed=True, file_path=str(plain.project / "no.py"))
    talk.says("now fix the backoff test").replies(
        "It passes now. " + "Every detail follows. " * 200
    ).ends()
    assert (
        list(plain.brain.glob("shop/handoffs/*.md")) == [note]
        and not (plain.brain / ".history").exists()
    )
    text = note.read_text()
    assert (
        "Files changed: src/upload.py, tests/test_backoff.py\n" in text and "jitter of 20%" in text
    )

    shown = mention(Talk(plain).starts())
    assert all(
        part in shown
        for part in (GOAL, "It passes now.", "upload.py", 'branch="feature/retry"', "age=")
    )
    assert tokens(shown) <= 150
    assert plain.search("jitter") == ids(shown)
    assert plain.prompt(GOAL) == "" == plain.prompt(f"see [[{ids(shown)[0]}]]")

    talk.starts("resume")
    assert mention(Talk(plain).starts()) == ""


def test_the_latest_of_this_worktree_is_the_one(plain):
    git(plain.project, "commit", "--allow-empty", "-m", "start")
    git(plain.project, "worktree", "add", tree := plain.root / "second")
    working(plain, days_ago=3).ends()
    assert 'age="3 days"' in mention(Talk(plain).starts())
    assert mention(Talk(plain, cwd=tree).starts()) == ""
    Talk(plain, cwd=tree).says("rename the glaze table").edits("glaze.py").ends()
    Talk(plain).says("translate the receipts").edits("fr.po").ends()
    assert "glaze" in mention(Talk(plain, cwd=tree).starts())
    assert "receipts" in mention((later := Talk(plain)).starts())
    assert mention(later.starts("compact")) == ""


def test_a_worktree_that_is_removed_leaves_its_notes_in_the_project(plain):
    git(plain.project, "commit", "--allow-empty", "-m", "start")
    git(plain.project, "worktree", "add", tree := plain.root / "second")
    (talk := Talk(plain, cwd=tree)).starts()
    talk.says("Never edit the vendor folder")
    git(plain.project, "worktree", "remove", tree)
    talk.ends()
    assert "vendor folder" in plain.start()


def test_a_client_that_was_killed_has_ended(plain):
    with subprocess.Popen(["sleep", "300"]) as client:
        talk = working(plain, env={"CLAUDE_PID": str(client.pid)})
        talk.says("also log each attempt").edits("src/log.py")
        running = mention(Talk(plain).starts())
        client.kill()
    Talk(plain).starts()
    plain.sync()
    assert running == "" and "src/log.py" in mention(Talk(plain).starts())


def test_a_trivial_conversation_leaves_none(plain):
    talk = Talk(plain).says("what does git rebase --onto do?").runs("git --version")
    talk.stops("It replays a range of commits onto another base. " * 10)
    talk.says("thanks").replies("You're welcome.").ends()
    assert not list(plain.brain.rglob("*.md"))


def test_a_hand_edit_is_kept_and_a_forgotten_one_stays_forgotten(plain):
    talk = working(plain)
    (note,) = plain.brain.glob("shop/handoffs/*.md")
    note.write_text(
        note.read_text().replace("kind:", "mine: yes\nkind:") + "\nAsk billing first.\n"
    )
    talk.says("now fix the backoff test").stops("All done.")
    assert "mine: yes" in note.read_text() and "All done." in note.read_text()
    assert any("Ask billing" in old.read_text() for old in plain.brain.glob(".history/**/*.md"))
    plain.call("forget", name=note.stem)
    talk.says("one more thing").edits("b.py").ends()
    assert not list(plain.brain.glob("shop/handoffs/*.md")) and mention(plain.start()) == ""
