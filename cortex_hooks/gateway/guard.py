"""What every request must pass, and what every response says of itself."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY = 4_000_000  # bytes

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
    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost", "[::1]")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif objection := self._objection(Headers(scope=scope)):
            await JSONResponse({"error": objection[1]}, objection[0])(scope, receive, with_headers)
        else:
            await self._app(scope, receive, with_headers)

    def _objection(self, headers: Headers) -> tuple[int, str] | None:
        # A page elsewhere can give its own name this address, but cannot change these headers.
        if (host := headers.get("host", "").lower()) not in self._hosts:
            return 403, "this server does not go by that name"
        if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return 403, "requests from other sites are refused"
        if "transfer-encoding" in headers:
            return 411, "a request must state its length"
        if int(headers.get("content-length", 0)) > LARGEST_BODY:
            return 413, f"a request holds at most {LARGEST_BODY // 1_000_000} MB"
        return None
