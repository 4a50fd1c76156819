"""The `cortex` command: its sections, and the one place where an error becomes a line of text."""

import io
import sys
from typing import Any

import click

from cortex_engine.errors import CortexError
from cortex_engine.text import clean
from cortex_hooks.cli import (
    capture,
    code,
    engine,
    evaluation,
    links,
    model,
    notes,
    recall,
    review,
    serve,
    setup,
    sources,
    team,
    vault,
)
from cortex_launcher import __version__

SECTIONS: dict[str, list[click.Command]] = {
    "Everyday": [
        *(notes.write, recall.search, notes.read, notes.forget, notes.restore, notes.pin),
        *(recall.why, recall.wrong, code.code, engine.status),
    ],
    "Notes": [
        *(notes.update, notes.confirm, notes.rename, notes.unpin, notes.mute, notes.unmute),
        *(links.links, links.related, links.tags, links.graph),
    ],
    "Vault": [vault.task, vault.daily, vault.diary, vault.fact, vault.entity],
    "Upkeep": [capture.inbox, capture.capture, capture.import_, capture.dream],
    "Health": [serve.serve, review.review, review.repair, review.notify],
    "Recall": [
        *(recall.recall, recall.wakeup, evaluation.eval_),
        *(sources.source, sources.sync, engine.on, engine.off),
    ],
    "Teams": [team.connect, team.share, team.disconnect, team.token, team.classify, team.store],
    "Set-up": [
        *(setup.install, setup.uninstall, setup.doctor, engine.config, model.model),
        *(engine.stop, setup.setup, engine.mcp),
    ],
}


class _Sectioned(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:<10}", c.get_short_help_str(70)) for c in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (CortexError, OSError) as error:
            raise click.ClickException(clean(str(error))) from error


@click.group(
    cls=_Sectioned,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="cortex")
def cortex() -> None:
    """A memory and a map of the code for Claude Code. The working folder picks the project."""


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    cortex(prog_name="cortex")
