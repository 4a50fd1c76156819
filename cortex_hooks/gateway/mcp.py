"""MCP over streamable HTTP. It keeps no session, so any server of a brain can take any request."""

import json
from contextlib import AbstractAsyncContextManager

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from cortex_engine.errors import CortexError
from cortex_hooks.gateway.door import Door
from cortex_hooks.mcp import protocol, schema


class Mcp:
    def __init__(self, door: Door) -> None:
        self._door = door
        server = protocol.server(list(schema.REMOTE.values()), self._call)
        self._manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["identity"] = await run_in_threadpool(self._door.admit, Request(scope))
        await run_in_threadpool(self._door.check, scope["identity"])
        if scope["method"] != "POST":
            raise HTTPException(405, "this server sends nothing unasked", {"Allow": "POST"})
        await self._manager.handle_request(scope, receive, send)

    def _call(self, call: dict[str, object], request: Request) -> str:
        project = request.query_params.get("project", "")
        try:
            return str(
                json.loads(self._door.ask(request["identity"], "/tool", call, project=project))
            )
        except HTTPException as error:
            raise CortexError(error.detail) from error
