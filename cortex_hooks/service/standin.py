"""What answers in the place of an engine that cannot open its home, so that all are told why."""

import json
from collections.abc import Callable

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from cortex_hooks.claude import statusline
from cortex_hooks.claude.caller import Caller

SECONDS = 30  # it stays this long, or every hook would start another


def create(cause: str, leave: Callable[[], None]) -> Starlette:
    async def hook(request: Request) -> Response:
        await request.body()
        event, caller = request.path_params["name"], Caller.from_headers(request.headers)
        if event == "status":
            line = statusline.render(
                [], None, None, [cause], columns=caller.columns, plain=caller.is_plain
            )
            return PlainTextResponse(line + "\n")
        warning = json.dumps({"systemMessage": f"Cortex is paused: {cause}"})
        return PlainTextResponse(warning if event == "session-start" else "")

    async def other(request: Request) -> Response:
        """Whoever reads this may mend it, so the next command gets a new try."""
        await request.body()
        leave()
        return PlainTextResponse(cause, 502)

    routes = {"/hook/{name}": hook, "/{rest:path}": other}
    return Starlette(routes=[Route(path, to, methods=["POST"]) for path, to in routes.items()])
