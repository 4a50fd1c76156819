"""The memory's check of itself."""

import click

from cortex_hooks import listings
from cortex_hooks.cli.common import client, json_option, show


@click.command()
@json_option
def review(as_json: bool) -> None:
    """List the notes whose code has changed or gone."""
    show(client().call("review"), as_json, lambda report: "\n".join(listings.review(report)))
