"""The memory's check of itself, the repairs that it proposes, and its notifications."""

import shlex
import sys
from typing import Any

import click

from cortex_engine.text import count
from cortex_hooks import listings, reports
from cortex_hooks.cli.common import Defaulting, client, json_option, say, show, warn

Json = dict[str, Any]

_COLOURS = {"critical": "red", "warning": "yellow", "+": "green", "-": "red", "@": "cyan"}


@click.group(cls=Defaulting)
def review() -> None:
    """Check the memory, and list what is wrong with it."""


@review.command("list")
@click.option("--dismissed", is_flag=True, help="List the dismissed findings instead.")
@json_option
def findings(dismissed: bool, as_json: bool) -> None:
    """Review now. This is what `cortex review` does."""
    report = client().call("review")
    if as_json:
        show(report, as_json, str)
        return
    for row in report["dismissed" if dismissed else "findings"]:
        say(f"{row['id'][:8]}  {listings.finding(row)}", fg=_COLOURS.get(row["severity"]))
        say(f"          {row['detail']}. {row['remedy']}")
    lines = [listings.score(report)]
    if len(scores := [str(review["score"]) for review in report["history"]]) > 1:
        lines.append(f"Before: {', '.join(scores[-9:-1])}.")
    if report["fixed"]:
        took = reports.duration(report["mean_seconds_to_fix"])
        lines.append(f"{report['fixed']:,} fixed, in {took} on average.")
    say(" ".join(lines), bold=True)
    if repairable := sum(bool(row["repairs"]) for row in report["findings"]):
        say(f"`cortex repair` has proposals for {repairable}.")
    if report["findings"]:
        say("`cortex review dismiss ID` sets one aside.")


@review.command()
@click.argument("finding", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Take the dismissal back.")
@json_option
def dismiss(finding: tuple[str, ...], undo: bool, as_json: bool) -> None:
    """Set findings aside for good. A note that they withheld is injected again."""
    done = [client().call("dismiss", name=name, undo=undo) for name in finding]
    verb = "Reopened" if undo else "Dismissed"
    show(done, as_json, lambda _: "\n".join(f"{verb} {r['id'][:8]} ({r['check']})." for r in done))


@click.group(cls=Defaulting)
def repair() -> None:
    """Go through the proposed repairs. None is written until you approve it."""


@repair.command("list")
@click.option("--ask/--no-ask", default=None, help="Ask about each. The default in a terminal.")
@json_option
def proposals(ask: bool | None, as_json: bool) -> None:
    """Show each proposal with its diff. This is what `cortex repair` does."""
    found = client().call("repairs")
    if as_json:
        show(found, as_json, str)
        return
    ask = sys.stdin.isatty() and sys.stdout.isatty() if ask is None else ask
    settled: set[tuple[str, ...]] = set()
    waiting = found["proposals"]
    while waiting := [row for row in waiting if _choice(row) not in settled]:
        row = waiting.pop(0)
        say(f"{row['id'][:8]}  {row['title']}  ({row['check']})", bold=True)
        for line in row["diff"].splitlines():
            say(line, fg=_COLOURS.get(line[:1]))
        if ask and click.confirm(_question(row)):
            _tell(client().call("approve", name=row["id"]))
            settled.add(_choice(row))
            if not row["read_only"]:  # what is left must be worked out on the new text
                waiting = client().call("repairs", afresh=False)["proposals"]
        settled.add((row["id"],))
        waiting = [other for other in waiting if (other["id"],) not in settled]
        say()
    if not found["proposals"]:
        say("Nothing to repair.")
    elif not ask:
        say(
            f"{count(len(found['proposals']), 'proposal')}. `cortex repair approve ID` applies one."
        )


@repair.command()
@click.argument("proposal")
@json_option
def approve(proposal: str, as_json: bool) -> None:
    """Apply a proposal. For a read-only source, print a patch instead."""
    done = client().call("approve", name=proposal)
    if as_json:
        show(done, as_json, str)
    else:
        _tell(done)


@repair.command()
@click.argument("proposal")
@json_option
def undo(proposal: str, as_json: bool) -> None:
    """Take a repair back, if its notes have not changed since."""
    show(client().call("undo", name=proposal), as_json, lambda done: f"Undone: {done['title']}.")


@click.group()
def notify() -> None:
    """Be told of findings. Set `notify.to` or `notify.command` with `cortex config`."""


@notify.command()
def test() -> None:
    """Send a test to every target."""
    say(f"Sent to {', '.join(client().call('notify_test'))}.")


def _choice(row: Json) -> tuple[str, ...]:
    """The proposals of a conflict or an ambiguous link are alternatives."""
    return (row["finding"],) if row["check"] in ("conflict", "ambiguous-link") else (row["id"],)


def _question(row: Json) -> str:
    if row["read_only"]:
        return "This source is read-only. Print the patch?"
    return "Apply it?" if row["can_be_undone"] else "Apply it? No copy is kept."


def _tell(done: Json) -> None:
    if "patch" in done:
        click.echo(done["patch"].encode(), nl=False)
        place = shlex.quote(done["root"])
        warn(f"Nothing was written. Pipe this patch to: git -C {place} --git-dir=/dev/null apply")
    else:
        undoing = f" `cortex repair undo {done['id'][:8]}` takes it back." * done["can_be_undone"]
        say(f"Done: {done['title']}.{undoing}")
