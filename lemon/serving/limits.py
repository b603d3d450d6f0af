"""What every request passes first: its key, its size, and a place in the queue."""

import asyncio
import hmac
import ipaddress
import time
from contextlib import AsyncExitStack

from fastapi import Request, Response
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lemon.serving.config import Config
from lemon.serving.events import reason_of
from lemon.serving.metrics import Metrics
from lemon.serving.replies import refusal

MAX_BYTES = 32_000_000
UPLOAD_SECONDS = 60
KEY_HEADER = "x-lemon-key"
OPEN = ("/health", "/docs", "/openapi.json")
"""These need no key."""


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Limits:
    """`request.state.cleanup` is closed when it ends, which is at once if its client leaves."""

    def __init__(self, app: ASGIApp, config: Config, metrics: Metrics) -> None:
        self.app, self.config, self.metrics, self.taken = app, config, metrics, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, start, status = Request(scope, receive), time.perf_counter(), list[int]()

        async def watched(message: Message) -> None:
            status.extend([message["status"]] if "status" in message else [])
            await send(message)

        try:
            response = self._refusal(request) or await self._serve(request, watched)
        except ClientDisconnect:
            response = None
        except Exception as error:
            response = refusal(500, reason_of(error), "server_error")
        if response and not status:
            await response(scope, receive, watched)
        route = getattr(scope.get("route"), "path", "")
        # 499 is the usual record of a client that left first.
        return self.metrics.count_request(route, [*status, 499][0], time.perf_counter() - start)

    def _refusal(self, request: Request) -> Response | None:
        headers, key = request.headers, self.config.key
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        request.state.sent_our_key = KEY_HEADER not in headers and _is_key(bearer, key)
        has_key = request.state.sent_our_key or _is_key(headers.get(KEY_HEADER, ""), key)
        if key and not has_key and request.scope["path"] not in OPEN:
            return refusal(401, "The API key is missing or wrong.", "invalid_api_key")
        # These two keep a web page from using a service that has no key.
        if not key and not is_loopback(request.url.hostname or ""):
            message = "Without LEMON_API_KEY, the service only answers to localhost."
            return refusal(403, message, "unknown_host")
        if request.method != "POST":
            has_body = int(headers.get("content-length", 0)) or "transfer-encoding" in headers
            return (
                refusal(400, "Only a POST may have a body.", "unwanted_body") if has_body else None
            )
        if not headers.get("content-type", "").lower().startswith("application/json"):
            return refusal(415, "Send the header Content-Type: application/json.", "not_json")
        if int(headers.get("content-length", 0)) > MAX_BYTES:
            return _too_large()
        if self.taken >= self.config.max_requests:
            return refusal(429, "The queue is full.", "queue_full", {"retry-after": "1"})
        return None

    async def _serve(self, request: Request, send: Send) -> Response | None:
        place = request.method == "POST"
        self.taken += place
        try:
            body = bytearray()
            try:
                async with asyncio.timeout(UPLOAD_SECONDS):
                    async for piece in request.stream():
                        body += piece
                        if len(body) > MAX_BYTES:
                            return _too_large()
            except TimeoutError:
                return refusal(408, f"The body took over {UPLOAD_SECONDS} s to come.", "timeout")
            async with AsyncExitStack() as request.state.cleanup:
                await self._until_it_leaves(request, bytes(body), send)
        finally:
            self.taken -= place
        return None

    async def _until_it_leaves(self, request: Request, body: bytes, send: Send) -> None:
        messages = asyncio.Queue[Message]()
        messages.put_nowait({"type": "http.request", "body": body})
        work = asyncio.ensure_future(self.app(request.scope, messages.get, send))
        leaving = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([work, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in (work, leaving):
                task.cancel()
            await asyncio.wait([work, leaving])
        if not work.cancelled():
            work.result()


def _is_key(given: str, key: str | None) -> bool:
    return bool(key) and hmac.compare_digest(given.encode("latin-1"), str(key).encode())


def _too_large() -> Response:
    return refusal(413, f"The body has over {MAX_BYTES:,} bytes.", "request_too_large")
