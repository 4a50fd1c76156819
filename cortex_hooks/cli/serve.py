"""`cortex serve`."""

import contextlib
import os
import secrets
import sys
import threading
import webbrowser

import click

from cortex_hooks.cli.common import client, home, say, warn


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option("--demo", is_flag=True, help="Show a throwaway sample brain instead of yours.")
@click.option("--open/--no-open", "opens", default=True, help="Open the link in a browser.")
def serve(port: int, demo: bool, opens: bool) -> None:
    """Open the dashboard. It is served to this machine only, until you press Ctrl-C."""
    from cortex_hooks.gateway import app, sample, server

    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(server.listen(server.LOOPBACK, port))
        if demo:
            warn("Preparing a sample brain…")
        engine = stack.enter_context(sample.brain(home())) if demo else client()
        engine.call("status")
        token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        link = f"http://{server.LOOPBACK}:{port}/?token={token}"
        say(link)
        sys.stdout.flush()
        if os.environ.get("CLAUDECODE"):
            warn("Started inside Claude Code, it cannot approve repairs or dismiss findings.")
        has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & {
            *os.environ
        }
        if opens and has_screen:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        server.run(app.create(engine, token, port), listener)
