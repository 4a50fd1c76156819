"""Commands on the journal, diaries, tasks, facts and entities."""

import sys
from typing import Any

import click

from cortex_hooks import listings
from cortex_hooks.cli.common import Defaulting, client, json_option, show, show_rows
from cortex_hooks.cli.notes import report

_DATE: dict[str, Any] = {"default": "", "metavar": "DATE"}


def _text(words: tuple[str, ...]) -> str:
    return sys.stdin.read() if words == ("-",) else " ".join(words)


@click.command()
@click.argument("text", nargs=-1)
@click.option("--date", **_DATE, help="YYYY-MM-DD or yesterday. Default: today.")
@click.option(
    "--days", type=click.IntRange(1), default=1, help="How many days to show, up to that one."
)
@json_option
def daily(text: tuple[str, ...], date: str, days: int, as_json: bool) -> None:
    """Add a line to the day's journal; with no TEXT, show it."""
    text = text[1:] if len(text) == 2 and text[0] == "add" else text  # as with task and fact
    if text:
        report(client().call("daily_add", text=_text(text), date=date), as_json)
    else:
        show_rows(
            client().call("daily_read", date=date, days=days),
            as_json,
            listings.entry,
            "No entries.",
        )


@click.command()
@click.argument("agent", default="", required=False)
@click.argument("text", nargs=-1)
@click.option("-n", "last", type=click.IntRange(1), default=20, help="How many entries to show.")
@json_option
def diary(agent: str, text: tuple[str, ...], last: int, as_json: bool) -> None:
    """Add a line to an agent's diary; with no TEXT, show it, or all of them."""
    if text:
        report(client().call("diary_add", agent=agent, text=_text(text)), as_json)
    else:
        empty = "No entries. To add one: cortex diary AGENT TEXT"
        show_rows(
            client().call("diary_read", agent=agent, last=last), as_json, listings.entry, empty
        )


@click.group(cls=Defaulting)
def task() -> None:
    """Keep tasks. The open ones are in each wakeup."""


@task.command("list")
@click.option("--all", "closed_too", is_flag=True, help="The closed ones too.")
@json_option
def task_list(closed_too: bool, as_json: bool) -> None:
    """List the open tasks."""
    show_rows(
        client().call("task_list", closed_too=closed_too),
        as_json,
        listings.task,
        "No task is open.",
    )


@task.command("add")
@click.argument("text", nargs=-1, required=True)
@click.option("--due", **_DATE, help="YYYY-MM-DD.")
@json_option
def task_add(text: tuple[str, ...], due: str, as_json: bool) -> None:
    """Add a task."""
    report(client().call("task_add", text=_text(text), due=due), as_json)


@task.command()
@click.argument("name", nargs=-1, required=True, metavar="TASK")
@json_option
def done(name: tuple[str, ...], as_json: bool) -> None:
    """Close a task, named by its id or by some of its words."""
    report(
        client().call("task_status", name=" ".join(name), status="done"),
        as_json,
        "closed",
        "task reopen",
    )


@task.command()
@click.argument("name", nargs=-1, required=True, metavar="TASK")
@json_option
def reopen(name: tuple[str, ...], as_json: bool) -> None:
    """Open a task again."""
    report(
        client().call("task_status", name=" ".join(name), status="open"),
        as_json,
        "reopened",
        "task done",
    )


@click.group(cls=Defaulting)
def fact() -> None:
    """Keep dated facts: a subject, a relation and an object."""


@fact.command("list")
@click.argument("name", default="", required=False)
@click.option("--relation", default="")
@click.option("--as-of", **_DATE, help="Those that held at the end of that day.")
@json_option
def fact_list(as_json: bool, **asked: str) -> None:
    """List the facts that hold, or those with NAME as their subject or object."""
    show_rows(client().call("fact_list", **asked), as_json, listings.fact, "No such fact.")


@fact.command("add")
@click.argument("parts", nargs=3, metavar="SUBJECT RELATION OBJECT")
@click.option("--from", "since", **_DATE, help="When it began to hold. Default: today.")
@click.option("--to", "until", **_DATE, help="The first day on which it no longer did.")
@click.option("--replace", is_flag=True, help="End the other facts with this subject and relation.")
@json_option
def fact_add(as_json: bool, **given: Any) -> None:
    """Add a fact."""
    report(client().call("fact_add", **given), as_json)


@fact.command()
@click.argument("subject")
@click.argument("relation", default="", required=False)
@click.argument("object_", default="", required=False, metavar="[OBJECT]")
@click.option("--on", **_DATE, help="The first day on which it no longer holds. Default: today.")
@json_option
def invalidate(subject: str, relation: str, object_: str, on: str, as_json: bool) -> None:
    """End a fact. It stays in the timeline. SUBJECT alone is a fact's id."""
    ended = client().call("fact_end", parts=[subject, relation, object_], on=on)
    show_rows(
        ended, as_json, lambda row: f"Ended: {row['title']}. Undo: cortex restore {row['id']}", ""
    )


@fact.command()
@click.argument("name", default="", required=False)
@click.option("--relation", default="")
@json_option
def timeline(as_json: bool, **asked: str) -> None:
    """List the facts in order of time, the ended ones too."""
    show_rows(client().call("fact_timeline", **asked), as_json, listings.fact, "No such fact.")


@click.group(cls=Defaulting)
def entity() -> None:
    """Keep the people, services and other things that facts are about."""


@entity.command("list")
@json_option
def entity_list(as_json: bool) -> None:
    """List the entities, and the other subjects of facts."""
    show_rows(client().call("entity_list"), as_json, listings.entity, "There are no entities.")


@entity.command("add")
@click.argument("name")
@click.option("--body", default="", metavar="TEXT", help="What it is.")
@click.option("--alias", "aliases", multiple=True, help="Another name for it. May be repeated.")
@json_option
def entity_add(name: str, body: str, aliases: tuple[str, ...], as_json: bool) -> None:
    """Add an entity, or add to one."""
    draft = {"title": name, "body": body, "aliases": aliases, "type": "entity"}
    report(client().call("entity_add", draft=draft), as_json)


@entity.command("show")
@click.argument("name")
@json_option
def entity_show(name: str, as_json: bool) -> None:
    """Show an entity, its facts, and the notes that link to it."""

    def as_text(found: dict[str, Any]) -> str:
        head = found["name"] + f" (also {', '.join(found['aliases'])})" * bool(found["aliases"])
        facts, notes = map(listings.fact, found["facts"]), (f"<- {name}" for name in found["notes"])
        return "\n\n".join(filter(None, [head, found["body"], "\n".join(facts), "\n".join(notes)]))

    show(client().call("entity_show", name=name), as_json, as_text)
