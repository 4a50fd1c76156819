"""What every request must pass, and what every response says of itself."""

from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEALTH = "/healthz"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, hosts: Collection[str], url: str) -> None:
        self._app, self._hosts, self._url = app, hosts, url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif scope["path"] != HEALTH and (objection := self._objection(Headers(scope=scope))):
            await JSONResponse({"error": objection}, 403)(scope, receive, with_headers)
        else:
            await self._app(scope, receive, with_headers)

    def _objection(self, headers: Headers) -> str:
        # A page elsewhere can give its own name this address, but cannot change these headers.
        if (host := headers.get("host", "").lower()) not in (self._hosts or [host]):
            return "this server does not go by that name"
        ours = (self._url, f"http://{host}", f"https://{host}")
        return "" if headers.get("origin", self._url).lower() in ours else "other sites are refused"
