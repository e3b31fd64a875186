"""The checks that every request passes before any route sees it."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bootstrap.service import limits
from bootstrap.service.access import Access

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_CHALLENGE = {"WWW-Authenticate": 'Basic realm="bootstrap", charset="UTF-8"'}


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access, self._under_way = app, access, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        try:
            self._check(scope)
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            return await response(scope, receive, send_with_headers)
        self._under_way += 1
        try:
            await self._app(scope, receive, send_with_headers)
        finally:
            self._under_way -= 1

    def _check(self, scope: Scope) -> None:
        headers, access = Headers(scope=scope), self._access
        if not access.knows_host(host := headers.get("host", "")):
            raise HTTPException(400, "The service does not answer under this Host. See --allow-host.")
        # A link from another site may open a page; nothing else that such a site sends is let in.
        by_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not by_link
        if foreign or ("origin" in headers and not access.is_own_page(headers["origin"], host)):
            raise HTTPException(403, "Requests from another site's pages are refused.")
        if scope["path"] == "/health" and scope["method"] == "GET":
            return  # Probes send no token, and a busy service is still alive.
        if not access.admits(headers.get("authorization", "")):
            advice = "Send `Authorization: Bearer TOKEN`; in a browser, give the token as the password."
            raise HTTPException(401, f"The token is missing or wrong. {advice}", _CHALLENGE)
        if self._under_way >= limits.REQUESTS:
            busy = f"{limits.REQUESTS} requests are under way. Try again shortly."
            raise HTTPException(429, busy, {"Retry-After": "1"})
