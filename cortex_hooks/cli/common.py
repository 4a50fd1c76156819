"""What the commands share: the engine's client, --json, and printing users' text safely."""

import functools
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cortex_engine.text import clean
from cortex_hooks.wiring.install import installed_home
from cortex_launcher.home import cortex_home

if TYPE_CHECKING:
    from rich.progress import Progress

    from cortex_hooks.client import Client

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@functools.cache
def home(default: str = "") -> Path:
    """The home that the hooks use, also in a shell that has no CORTEX_HOME."""
    return Path(cortex_home(default or ("" if os.getenv("CORTEX_HOME") else installed_home())))


def client(timeout: float | None = 90) -> "Client":
    from cortex_hooks.client import Client

    return Client(home(), os.getcwd(), timeout)


def say(text: str = "", **style: Any) -> None:
    """Print text, less any control character that a note might send to the terminal."""
    click.secho(clean(text), **style)


def warn(text: str) -> None:
    say(text, fg="yellow", err=True)


def show(data: Any, as_json: bool, as_text: Callable[[Any], str]) -> None:
    if as_json:
        click.echo(json.dumps(data, indent=2))
    else:
        say(as_text(data))


def show_rows(rows: list[Any], as_json: bool, line: Callable[[Any], str], if_none: str) -> None:
    show(rows, as_json, lambda _: "\n".join(map(line, rows)) or if_none)


def progress_bar() -> "Progress":
    """On stderr, and only if that is a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal)


class Defaulting(click.Group):
    """With no subcommand, `list` is meant."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_bare = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        return super().parse_args(ctx, ["list"] * (is_bare and not ctx.resilient_parsing) + args)
