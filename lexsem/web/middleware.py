"""ASGI middleware that limits the size of requests and adds security headers to responses."""

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 1 << 16  # the body and the query string together
# These restrict the page to resources from its own origin.
_SECURITY_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"),
    (b"x-content-type-options", b"nosniff"),
]


class SecurityMiddleware:
    """Rejects a request that is too large or of unknown size, and adds the security headers to every response."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Handle one ASGI connection: limit the request's size, and add the security headers to the response."""

        async def send_with_security_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SECURITY_HEADERS]
            await send(message)

        error_response = _check_request_size(scope) if scope["type"] == "http" else None
        handler = error_response or self.app
        await handler(scope, receive, send_with_security_headers)


def _check_request_size(scope: Scope) -> JSONResponse | None:
    """Return an error response if the HTTP request's size is unknown or over the limit, or else None.

    The body need not be read, because the HTTP server enforces the declared Content-Length.
    """
    headers = Headers(scope=scope)
    if "transfer-encoding" in headers:
        return JSONResponse({"error": "the request must have a Content-Length header"}, 411)
    if int(headers.get("content-length", 0)) + len(scope["query_string"]) > MAX_REQUEST_BYTES:
        return JSONResponse({"error": f"the request exceeds the limit of {MAX_REQUEST_BYTES:,} bytes"}, 413)
    return None
