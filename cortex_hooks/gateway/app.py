"""The routes over TCP: the dashboard's files, and /api/NAME, which the engine answers."""

import hashlib
import hmac
import json
import re
from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from cortex_engine.errors import Unavailable
from cortex_hooks.client import Client
from cortex_hooks.gateway.guard import Guard

_FILES = Path(__file__).parents[1] / "dashboard"
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_NO_TOKEN = "this needs a token: open the link that `cortex serve` printed"

Handler = Callable[[Request], Awaitable[Response]]


def create(client: Client, token: str, port: int) -> Starlette:
    files = {str(p.relative_to(_FILES)): p for p in _FILES.rglob("*") if p.suffix in _TYPES}
    # A browser sends a cookie to every port of a host, so this one opens the files and no data.
    cookie, stub = f"cortex-{port}", hashlib.sha256(token.encode()).hexdigest()

    def has_token(request: Request) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        given = given if scheme.lower() == "bearer" else request.query_params.get("token", "")
        return hmac.compare_digest(given.encode(), token.encode())

    async def file(request: Request) -> Response:
        is_known = hmac.compare_digest(request.cookies.get(cookie, "").encode(), stub.encode())
        if not (is_known or has_token(request)):
            raise HTTPException(401, _NO_TOKEN)
        if not (path := files.get(request.path_params["name"] or "index.html")):
            raise HTTPException(404, "there is no such page")
        response = FileResponse(path, media_type=_TYPES[path.suffix])
        if not is_known:
            response.set_cookie(cookie, stub, httponly=True, samesite="strict")
        return response

    async def api(request: Request) -> Response:
        if not has_token(request):
            raise HTTPException(401, _NO_TOKEN)
        if not re.fullmatch(r"[a-z_]{1,40}", name := request.path_params["name"]):
            raise HTTPException(404, "there is no such route")
        arguments = dict(request.query_params) | await _body(request)
        arguments.pop("token", None)
        project = str(arguments.pop("project", ""))
        asked = {"method": request.method, "arguments": arguments}
        try:
            reply = await run_in_threadpool(client.exchange, f"/web/{name}", asked, project=project)
        except Unavailable as error:
            raise HTTPException(503, str(error)) from error
        if not reply.is_success:
            raise HTTPException(reply.status_code, reply.text)
        return Response(reply.content, media_type="application/json")

    return Starlette(
        routes=[Route("/api/{name}", api, methods=["GET", "POST"]), Route("/{name:path}", file)],
        middleware=[Middleware(Guard, port=port)],
        exception_handlers={HTTPException: _error},
    )


async def _body(request: Request) -> dict[str, object]:
    try:
        body = json.loads(await request.body() or b"{}")
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, "the body is not JSON") from error
    if not isinstance(body, dict):
        raise HTTPException(400, "the body must be a JSON object")
    return body


async def _error(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)
