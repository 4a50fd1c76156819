"""The `cortex` command: its sections, and the one place where an error becomes a line of text."""

import io
import os
import sys
from typing import NoReturn

import click

from cortex_engine import formats
from cortex_engine.errors import CortexError
from cortex_engine.redaction import redact
from cortex_engine.text import clean, one_line
from cortex_hooks.cli import (
    capture,
    code,
    common,
    completion,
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
        *(engine.stop, setup.setup, engine.mcp, completion.completion),
    ],
}


class _Sectioned(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:<10}", c.get_short_help_str(70)) for c in commands])


@click.group(
    cls=_Sectioned,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="cortex")
@click.pass_context
def cortex(context: click.Context) -> None:
    """A memory and a map of the code for Claude Code. The working folder picks the project."""
    if context.invoked_subcommand not in ("stop", "uninstall", "completion", "mcp"):
        formats.check(common.home())


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # paths and arguments are UTF-8, as in the engine
        os.execv(sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]])
    if "_CORTEX_COMPLETE" in os.environ:
        completion.teach(cortex)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        sys.exit(cortex(prog_name="cortex", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "cortex"
        _fail(f"{error.format_message()} See `{command} --help`.", error.exit_code)
    except click.Abort:
        _fail("interrupted", 130)
    except (click.ClickException, CortexError, OSError) as error:
        _fail(str(error), 1)
    except Exception as error:
        if os.environ.get("CORTEX_DEBUG"):
            raise
        cause = redact(f"{type(error).__name__}: {error}")
        _fail(f"a fault in Cortex ({cause}). CORTEX_DEBUG=1 shows where; please report it", 1)


def _fail(cause: str, status: int) -> NoReturn:
    click.echo(f"Error: {one_line(clean(cause))}", err=True)
    sys.exit(status)
