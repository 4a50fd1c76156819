"""Commands on links and tags."""

from typing import Any

import click

from cortex_hooks import listings
from cortex_hooks.cli.common import Defaulting, client, json_option, show, show_rows

_limit_option = click.option(
    "-n", "limit", type=click.IntRange(1, 10_000), default=20, help="How many."
)


@click.command()
@click.argument("note")
@click.option("--suggest", is_flag=True, help="List the notes that it could link to instead.")
@json_option
def links(note: str, suggest: bool, as_json: bool) -> None:
    """List a note's links and backlinks."""

    def as_text(found: dict[str, Any]) -> str:
        lines = [f"-> {other['id']}  {other['title']}" for other in found["links"]]
        lines += [f"-> {target}  (no such note)" for target in found["broken"]]
        lines += [f"<- {other['id']}  {other['title']}" for other in found["backlinks"]]
        return "\n".join(lines) or f"{found['id']} has no links."

    if suggest:
        found = client().call("related", name=note, limit=10, unlinked=True)
        show_rows(found, as_json, listings.note, "There is no link to suggest.")
    else:
        show(client().call("links", name=note), as_json, as_text)


@click.command()
@click.argument("note")
@_limit_option
@json_option
def related(note: str, limit: int, as_json: bool) -> None:
    """List the notes that are like a note, or that it names."""
    show_rows(
        client().call("related", name=note, limit=limit),
        as_json,
        listings.note,
        "No note is like it.",
    )


@click.command()
@json_option
def tags(as_json: bool) -> None:
    """List the tags, with the number of notes that have each."""
    show_rows(
        client().call("tags"),
        as_json,
        lambda r: f"{r['notes']:>5}  {r['tag']}",
        "No note has a tag.",
    )


@click.group(cls=Defaulting)
def graph() -> None:
    """The links between notes: all of them, paths, hubs, orphans."""


@graph.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Print every link."""

    def as_text(found: dict[str, Any]) -> str:
        lines = [f"{e['from']} -> {e['to']}{' (broken)' * e['broken']}" for e in found["edges"]]
        return "\n".join(lines) or "No note links to another."

    show(client().call("graph"), as_json, as_text)


@graph.command()
@click.argument("start")
@click.argument("end")
@json_option
def path(start: str, end: str, as_json: bool) -> None:
    """Print a shortest way from one note to another, along links in either direction."""
    show_rows(
        client().call("path", start=start, end=end), as_json, listings.note, "No links join them."
    )


def _survey(ask: str, job: str, if_none: str) -> None:
    @graph.command(ask, help=job)
    @click.option(
        "-n",
        "limit",
        type=click.IntRange(1),
        default=20 if ask == "hubs" else 1000,
        help="How many.",
    )
    @json_option
    def command(limit: int, as_json: bool) -> None:
        show_rows(client().call("survey", ask=ask, limit=limit), as_json, listings.note, if_none)


_survey("hubs", "List the notes with the most links, in or out.", "No note has two links.")
_survey("orphans", "List the notes with no link, in or out.", "Every note has a link.")
_survey(
    "broken", "List the links that lead to no note, with the likely target.", "No link is broken."
)
