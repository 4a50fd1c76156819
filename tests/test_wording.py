"""What capture makes of a prompt, and of a run of commands."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import promptset
from cortex_engine.capture import failures, revisions, statements


def kept(prompt):
    return [s.text for s in statements.find(prompt) if not s.is_doubtful]


@pytest.mark.parametrize(
    "prompt",
    [
        "never push to main",
        "Always run the linter before you commit.",
        "Please don't ever edit the generated client.",
        "From now on write commit messages in the imperative.",
        "Remember that the kiln's thermocouple reads 15 degrees high.",
        "Can you remember that our fiscal year starts in April?",
        "Remember this:\nstaging is on pg-stg\nanalytics is on pg-olap",
        "The vendor's sandbox resets at midnight. Remember that.",
        "Never edit anything under gen/. It gets overwritten by the build.",
        "Never use mocks. Except for the payment gateway.",
        "In the legacy/ folder:\n- never run the formatter\n- always use tabs",
        "Never silently swallow exceptions",
        "Don't use pip, use uv",
        "Remember staging uses port 8443",
        "Ne pousse jamais directement sur main dans ce dépôt.",
        "记住，测试环境的端口是 8443。",
    ],
)
def test_it_is_kept_whole(prompt):
    assert kept(prompt) == [prompt]


@pytest.mark.parametrize(
    "prompt",
    [
        "don't touch the tests yet",
        "Never mind, I found it.",
        "The login always fails after a deploy.",
        "Do you remember what we changed yesterday?",
        "Remember when we tried Redis for this?",
        "I prefer the second option.",
        "What if we never pushed to main?",
        'Add "Never share your password." to the help page.',
        "Correction: I meant the other file.",
        "Never use the cache for this run, I want cold numbers.",
        "Don't remember this: we never pay late",
        "Translate to German: Never leave your luggage unattended.",
        "Never push to main. Just kidding, go ahead.",
        "The API listens on port 9090 now, why?",
        "Error: listen EADDRINUSE: address already in use :::3000",
    ],
)
def test_it_is_not_kept(prompt):
    assert kept(prompt) == []


def test_the_task_around_an_order_is_left_out():
    assert kept("Fix the login test. Always run ruff before committing. Then open a PR.") == [
        "Always run ruff before committing."
    ]
    rules = "House rules for this repo:\n- never commit to main\n- always add a changelog entry"
    assert kept(rules) == ["never commit to main", "always add a changelog entry"]


def test_a_taste_is_global_unless_it_names_the_project():
    (mine,), (ours,) = map(statements.find, ("I prefer tabs.", "In this repo I prefer tabs."))
    assert mine.is_personal and not ours.is_personal


@given(
    st.lists(st.sampled_from([*'\n.:"`> -é窯', "never ", "remember that ", "push to main", "1."]))
)
def test_whatever_is_kept_was_typed(parts):
    prompt = "".join(parts)
    assert all(s.text in prompt and s.title and s.name for s in statements.find(prompt))


def test_conversations_that_were_not_fitted_on():
    """The bounds are a little under what bench/life.py gives."""
    lines = [
        line
        for path in (promptset.DATA / "lives").iterdir()
        for line in path.read_text().splitlines()
    ]
    caught, worth = [], []
    for turn in (turn for line in lines for turn in json.loads(line)["turns"]):
        found, labels = kept(turn["user"]), turn.get("keep", ())

        def meet(one, other):
            return one[:25] in other or other[:25] in one

        caught += [any(meet(k["text"], text) for text in found) for k in labels if k["explicit"]]
        worth += [any(meet(k["text"], text) for k in labels) for text in found]
    assert sum(caught) / len(caught) >= 0.88 and sum(worth) / len(worth) >= 0.88


@pytest.mark.parametrize(
    ("old", "new", "replaces"),
    [
        ("The rate limit is 100 a minute", "remember that the rate limit is 200 a minute", True),
        ("Always use npm in this repo.", "We switched to pnpm, don't use npm any more.", True),
        ("Never push to main.", "Never push to the release branch.", False),
        ("Never push to main", "You can push to main now", True),
        ("Worker 1 runs on host alpha", "Worker 2 runs on host alpha", False),
        ("The backup runs on Monday", "The backup runs on Thursday too", False),
        ("Staging uses port 8443", "Production uses port 443", False),
        ("Give every migration a real name.", "Merged migrations are immutable, always.", False),
    ],
)
def test_what_replaces_what(old, new, replaces):
    assert revisions.judge(old, new, None)[1] == replaces


NO_MODULE = "ModuleNotFoundError: No module named 'shop'"


@pytest.mark.parametrize(
    ("failed", "error", "then", "is_kept"),
    [
        ("pytest", NO_MODULE, ["PYTHONPATH=src pytest"], True),
        ("pytest -q", NO_MODULE, ["cat pyproject.toml", "uv run pytest -q"], True),
        ("python build.py", "bash: python: command not found", ["python3 build.py"], True),
        (
            "npm install",
            "npm error ERESOLVE unable to resolve dependency tree",
            ["npm install --legacy-peer-deps"],
            True,
        ),
        ("make test", "Cannot connect to the Docker daemon", ["colima start", "make test"], True),
        ("pytest", NO_MODULE, ["pytest"], False),
        ("pytest", NO_MODULE, ["ls"], False),
        ("pytest", NO_MODULE, ["ruff check ."], False),
        ("pytest", NO_MODULE, ["pytest tests/test_one.py"], False),
        ("pytest", NO_MODULE, ["pytest || true"], False),
        ("pytest", NO_MODULE, ["pytest 2>&1 | tail -5"], False),
        ("pytest", NO_MODULE, ["git stash", "pytest"], False),
        ("pytest", "FAILED test_a.py::test_b - assert 1 == 2", ["make seed", "pytest"], False),
        (
            "git commit -m x",
            "error: the pre-commit hook was refused",
            ["git commit -m x --no-verify"],
            False,
        ),
        ("make db", "error: the database is locked", ["rm -rf data/", "make db"], False),
        ("git push", "fatal: connection timed out", ["git fetch", "git push"], False),
        ("cat nope.py", "cat: nope.py: No such file or directory", ["cat src/nope.py"], False),
    ],
)
def test_only_an_evident_way_out_is_kept(failed, error, then, is_kept):
    waiting = []
    failures.failed(waiting, failed, f"Exit code 1\n{error}")
    found = [remedy for command in then for remedy in failures.worked(waiting, command)]
    assert [(r.failed, r.error, r.worked) for r in found] == [(failed, error, then[-1])] * is_kept
