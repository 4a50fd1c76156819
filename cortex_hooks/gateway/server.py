"""Listen, and serve until interrupted."""

import contextlib
import signal
import socket
import sys

import uvicorn
from starlette.types import ASGIApp

from cortex_engine.errors import Unavailable

LOOPBACK = "127.0.0.1"


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.getaddrinfo(host, port)[0][0])
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise Unavailable(f"cannot listen on {host}, port {port}: {cause}; try another") from error


def run(app: ASGIApp, listener: socket.socket) -> None:
    settings = uvicorn.Config(
        app,
        http="httptools",
        ws="none",
        log_level="error",
        access_log=False,  # a link holds its token
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    # uvicorn raises the signal again when it has stopped. The caller still has things to clear up.
    for name in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(name, lambda *_: sys.exit(0))
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])
