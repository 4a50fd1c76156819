"""Commands on notes."""

import sys
from collections.abc import Callable
from typing import Any

import click

from cortex_engine.notes.kinds import KINDS
from cortex_hooks.cli.common import client, json_option, show, warn

_UNDO = {"saved": "forget", "updated": "restore", "forgot": "restore", "muted": "unmute"}


def _draft_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--supersedes", multiple=True, metavar="NOTE", help="A note that it replaces."
        ),
        click.option("--tags", multiple=True, help="Tags, separated by commas."),
        click.option("--about", multiple=True, metavar="PATH", help="A file, or path::symbol."),
        click.option(
            "--when", multiple=True, metavar="CUE", help="A request that needs it. Give several."
        ),
        click.option(
            "--kind", type=click.Choice(KINDS, False), metavar="KIND", help=", ".join(KINDS) + "."
        ),
    ):
        command = option(command)
    return command


def _draft(body: str | None, tags: tuple[str, ...], **fields: Any) -> dict[str, Any]:
    fields["body"] = sys.stdin.read() if body == "-" else body
    fields["tags"] = [tag for group in tags for tag in group.split(",")]
    return {name: value for name, value in fields.items() if value}


def _report(outcome: dict[str, Any], as_json: bool, verb: str = "", undo: str = "") -> None:
    identity, action = outcome["id"], outcome["action"]
    undo = f" Undo: cortex {undo or _UNDO[action]} {identity}" if action in _UNDO else ""
    line = f"{(verb if undo and verb else action).capitalize()} {identity} ({outcome['kind']})"
    line += "".join(f", superseding {old}" for old in outcome["supersedes"])
    show(outcome, as_json, lambda _: f"{line}.{undo}")
    for remark in () if as_json else outcome["remarks"]:
        warn(remark)
    for other in () if as_json else outcome["similar"]:
        warn(
            f'Similar to "{other["title"]}". If this replaces it:'
            f" cortex update {identity} --supersedes {other['id']}"
        )


@click.command()
@click.argument("title")
@click.option("--body", required=True, metavar="TEXT", help="The text, or - to read it from stdin.")
@_draft_options
@click.option("--append", is_flag=True, help="Add to the note with this title, if there is one.")
@click.option("--global", "everywhere", is_flag=True, help="For every project.")
@click.option("--pin", "pinned", is_flag=True, help="Give it at the start of every conversation.")
@json_option
def write(append: bool, as_json: bool, **fields: Any) -> None:
    """Save a note. Its kind is inferred unless given."""
    _report(client().call("write", draft=_draft(**fields), append=append), as_json)


@click.command()
@click.argument("note")
@click.option("--title", help="A new title. The id stays.")
@click.option("--body", metavar="TEXT", help="New text, or - to read it from stdin.")
@click.option("--append", metavar="TEXT", help="Text to add at the end.")
@click.option("--status", help="`done` closes a plan; `archived` keeps a note from being given.")
@_draft_options
@json_option
def update(note: str, as_json: bool, **fields: Any) -> None:
    """Change a note. Cues, tags and the other lists are added to."""
    _report(client().call("update", name=note, draft=_draft(**fields)), as_json)


@click.command()
@click.argument("note")
@json_option
def read(note: str, as_json: bool) -> None:
    """Print a note, named by its id, any clear ending of it, or its title."""

    def as_text(found: dict[str, Any]) -> str:
        facts = [found["kind"], f"from {found['origin']}", found["date"]]
        facts += [key.replace("_", "-") for key in ("pinned", "muted", "read_only") if found[key]]
        facts += [f"superseded by {found['superseded_by']}"] if found["superseded_by"] else []
        head = [found["title"], f"{found['id']} ({', '.join(facts)})", found["path"]]
        head += [f"{k}: {'; '.join(found[k])}" for k in ("when", "about", "tags") if found[k]]
        return "\n\n".join(filter(None, ["\n".join(head), found["description"], found["body"]]))

    show(client().call("read", name=note), as_json, as_text)


@click.command()
@click.argument("note")
@json_option
def forget(note: str, as_json: bool) -> None:
    """Move a note to the brain's trash."""
    _report(client().call("forget", name=note), as_json)


@click.command()
@click.argument("note", required=False)
@json_option
def restore(note: str | None, as_json: bool) -> None:
    """Bring back a forgotten note, or undo a note's last change.

    With no NOTE, list the forgotten ones.
    """
    if note is None:
        show(
            client().call("forgotten"), as_json, lambda ids: "\n".join(ids) or "The trash is empty."
        )
    else:
        _report(client().call("restore", name=note), as_json)


@click.command()
@click.argument("note")
@json_option
def pin(note: str, as_json: bool) -> None:
    """Give a note, as your word, at the start of every conversation."""
    _report(client().call("update", name=note, draft={"pinned": True}), as_json, "pinned", "unpin")


@click.command()
@click.argument("note")
@json_option
def unpin(note: str, as_json: bool) -> None:
    """Give a pinned note only when it fits a prompt."""
    _report(client().call("update", name=note, draft={"pinned": False}), as_json, "unpinned", "pin")


@click.command()
@click.argument("note")
@json_option
def mute(note: str, as_json: bool) -> None:
    """Never inject a note. Works on read-only notes too."""
    _report(client().call("mute", name=note, muted=True), as_json)


@click.command()
@click.argument("note")
@json_option
def unmute(note: str, as_json: bool) -> None:
    """Let a muted note be injected again."""
    _report(client().call("mute", name=note, muted=False), as_json)


@click.command()
@click.argument("note")
@json_option
def links(note: str, as_json: bool) -> None:
    """List a note's links and backlinks."""

    def as_text(found: dict[str, Any]) -> str:
        lines = [f"-> {other['id']}  {other['title']}" for other in found["links"]]
        lines += [f"-> {target}  (no such note)" for target in found["broken"]]
        lines += [f"<- {other['id']}  {other['title']}" for other in found["backlinks"]]
        return "\n".join(lines) or f"{found['id']} has no links."

    show(client().call("links", name=note), as_json, as_text)


@click.command()
@json_option
def tags(as_json: bool) -> None:
    """List the tags, with the number of notes that have each."""

    def as_text(rows: list[dict[str, Any]]) -> str:
        return "\n".join(f"{row['notes']:>5}  {row['tag']}" for row in rows) or "No note has a tag."

    show(client().call("tags"), as_json, as_text)


@click.command()
@json_option
def graph(as_json: bool) -> None:
    """Print every link between notes."""

    def as_text(found: dict[str, Any]) -> str:
        lines = [f"{e['from']} -> {e['to']}{' (broken)' * e['broken']}" for e in found["edges"]]
        return "\n".join(lines) or "No note links to another."

    show(client().call("graph"), as_json, as_text)
