"""Commands that search, and that show what the hooks give."""

from typing import Any

import click

from cortex_engine.text import clip, one_line
from cortex_hooks import reports
from cortex_hooks.cli.common import client, json_option, show


@click.command()
@click.argument("query", nargs=-1)
@click.option("-k", "limit", default=10, metavar="N", show_default=True, help="How many results.")
@click.option("--all", "everywhere", is_flag=True, help="Search every project.")
@click.option("--kind", default="", help="Only notes of this kind.")
@click.option("--type", default="", help="Only of this type, such as concept, entity or handoff.")
@click.option("--tag", "tags", multiple=True, help="Only with this tag. May be repeated.")
@click.option(
    "--since", default="", metavar="DATE", help="Written or updated on or after that day."
)
@click.option("--until", default="", metavar="DATE", help="On or before it.")
@click.option("--as-of", default="", metavar="DATE", help="What held at the end of that day.")
@json_option
def search(query: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Search the notes. Results are ranked, so the last may be unrelated.

    With a filter and no QUERY, list the newest notes that pass it.
    """

    def as_text(results: list[dict[str, Any]]) -> str:
        lines = []
        for note in results:
            facts = [note["type"] or note["kind"], reports.dated(note), *["muted"] * note["muted"]]
            facts += [note["status"] or "ended"] * (
                not note["current"] and not note["superseded_by"]
            )
            facts += [f"code {note['code']}"] * bool(note["code"])
            facts += [f"superseded by {note['superseded_by']}"] if note["superseded_by"] else []
            lines.append(f"{note['score']:.2f}  {note['id']} ({', '.join(facts)})")
            lines.append("      " + clip(one_line(f"{note['title']}: {note['passage']}"), 45))
        return "\n".join(lines) or "No note matches."

    found = client().call("search", query=" ".join(query), **options)
    show(found, as_json, as_text)


@click.command()
@click.argument("prompt", nargs=-1, required=True)
@click.option("--previous", default="", metavar="PROMPT", help="The prompt that this one follows.")
@json_option
def recall(prompt: tuple[str, ...], previous: str, as_json: bool) -> None:
    """Show what the prompt hook would inject in a new conversation."""
    found = client().call("recall", text=" ".join(prompt), previous=previous)
    if as_json or found["text"]:
        show(found, as_json, lambda _: found["text"])
    else:
        click.echo("No note fits." if found["enabled"] else "Cortex is off here.", err=True)


@click.command()
@click.option(
    "--size", type=click.Choice(["small", "medium", "large"]), help="Default: wakeup.size."
)
@json_option
def wakeup(size: str | None, as_json: bool) -> None:
    """Show what a conversation is given at its start."""
    show(client().call("wakeup", size=size or ""), as_json, lambda found: found["text"])


@click.command()
@click.option("-n", "limit", type=click.IntRange(1, 1000), default=5, help="How many prompts.")
@json_option
def why(limit: int, as_json: bool) -> None:
    """Show what recent prompts were given, what nearly was, and why."""
    show(client().call("why", limit=limit), as_json, reports.why)


@click.command()
@click.argument("note", default="", required=False)
@click.option("--prompt", default="", help="Default: the last prompt that was given the note.")
@click.option("--undo", is_flag=True, help="Take back the note's latest mark.")
@json_option
def wrong(note: str, prompt: str, undo: bool, as_json: bool) -> None:
    """Keep a note from prompts like the last one. Default: the note last given."""
    show(client().call("wrong", name=note, prompt=prompt, undo=undo), as_json, reports.wrong)
