"""Reads a request's body within the limits, and writes a response's."""

from asyncio import timeout
from collections.abc import Callable, Coroutine
from typing import Any

import orjson
from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect

from bootstrap.service import limits


class _BoundedRequest(Request):
    async def body(self) -> bytes:
        if not hasattr(self, "_body"):
            self._body = await self._read()
        return self._body

    async def _read(self) -> bytes:
        too_large = HTTPException(413, f"The body is over {limits.BODY_BYTES:,} bytes. Send it in parts.")
        if int(self.headers.get("content-length", 0)) > limits.BODY_BYTES:
            raise too_large
        body = bytearray()
        try:
            async with timeout(limits.BODY_SECONDS):
                async for chunk in self.stream():
                    body += chunk
                    if len(body) > limits.BODY_BYTES:
                        raise too_large
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, f"The body did not arrive in {limits.BODY_SECONDS} seconds.") from None
        if (
            body
            and self.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json"
        ):
            raise HTTPException(415, "Send JSON, with the header `Content-Type: application/json`.")
        return bytes(body)

    async def json(self) -> Any:
        """orjson refuses NaN and lone surrogates, which no response could repeat."""
        try:
            value = orjson.loads(await self.body())
        except orjson.JSONDecodeError as error:
            raise HTTPException(422, f"The body is not JSON in UTF-8: {error}.") from None
        level = [value]
        for _ in range(limits.NESTING):
            inner = (x.values() if type(x) is dict else x for x in level if type(x) in (dict, list))
            level = [item for items in inner for item in items if type(item) in (dict, list)]
        if level:
            raise HTTPException(422, f"The body nests lists and objects more than {limits.NESTING} deep.")
        return value


class BoundedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def bounded(request: Request) -> Response:
            return await handle(_BoundedRequest(request.scope, request.receive))

        return bounded


def as_json(value: Any) -> Response:
    """For large answers, which it would take longer to validate than to make."""
    return Response(orjson.dumps(value), media_type="application/json")
