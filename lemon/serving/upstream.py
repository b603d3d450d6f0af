"""Forward requests to the server that answers them, and check what comes back."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping

import httpx
from fastapi import Request, Response

from lemon.errors import LemonError
from lemon.serving import replies
from lemon.serving.checking import Check, Text
from lemon.serving.events import Delta, End, Failed, Json
from lemon.serving.limits import KEY_HEADER, MAX_BYTES
from lemon.serving.protocol import Chat, choice_of, chunk_of, content_of, error_body, parsed
from lemon.serving.relay import Relay
from lemon.serving.service import Service

TIMEOUT = httpx.Timeout(600, connect=10)
_NOT_FORWARDED = {
    *("connection", "keep-alive", "proxy-authenticate", "proxy-authorization", "te", "trailer"),
    *("transfer-encoding", "upgrade", "expect", "host", "content-length", "content-encoding"),
    *("accept-encoding", "cookie", "set-cookie", "date", "server", "location", KEY_HEADER),
    *("x-lemon-status", "x-lemon-score"),
}
_MALFORMED = (ValueError, TypeError, AttributeError, LookupError, RecursionError)
"""What reading a body of another shape than a chat completion's raises."""


class Upstream:
    def __init__(self, service: Service) -> None:
        self.service, self.config = service, service.config
        self.url = str(self.config.upstream).rstrip("/")
        # Unlike a client, a transport has no cookies, redirects or proxies to send a key astray.
        self.transport = httpx.AsyncHTTPTransport(limits=httpx.Limits(max_connections=None))

    async def models(self, request: Request) -> Response:
        return await _as_it_is(await self._send(request, "models"))

    async def complete(self, request: Request) -> Response:
        relay = self.service.relay(self.config.holds)
        if self.config.holds:  # An answer that cannot be checked could never be released.
            check: Check | None = await self._start(request, relay)
            answer = await self._send(request, "chat/completions")
        else:
            sending = asyncio.create_task(self._send(request, "chat/completions"))
            request.state.cleanup.callback(sending.cancel)
            try:
                check = await self._start(request, relay)
            except LemonError as error:
                check = None
                relay.emit(Failed(str(error)))
            answer = await sending
        if not answer.is_success:
            return await _as_it_is(answer)
        if answer.headers.get("content-type", "").startswith("text/event-stream"):
            pump = asyncio.create_task(self._pump(answer, relay, check))
            request.state.cleanup.callback(pump.cancel)
            return replies.streamed(relay.chunks(), _forwarded(answer.headers))
        return await self._whole(answer, relay, check)

    async def _start(self, request: Request, relay: Relay) -> Check:
        body, service = await request.body(), self.service

        def make() -> Check:
            if ((chat := parsed(Chat, body)).n or 1) > 1:
                raise LemonError("Only a request with one choice can be checked.")
            expected = min(max(1, chat.limit or 1 << 30), self.config.max_new_tokens)
            return Check(service.monitored, chat.conversation(), relay.emit, expected)

        return await service.start(request, make)

    async def _send(self, request: Request, path: str) -> httpx.Response:
        headers = _forwarded(request.headers)
        if request.state.sent_our_key:
            del headers["authorization"]
        if self.config.upstream_key:
            headers.setdefault("authorization", f"Bearer {self.config.upstream_key}")
        sent = httpx.Request(
            request.method,
            httpx.URL(f"{self.url}/{path}", query=request.scope["query_string"] or None),
            headers=httpx.Headers(headers, encoding="latin-1"),
            content=await request.body(),
            extensions={"timeout": TIMEOUT.as_dict()},
        )
        answer = await self.transport.handle_async_request(sent)
        request.state.cleanup.push_async_callback(answer.aclose)
        return answer

    async def _pump(self, answer: httpx.Response, relay: Relay, check: Check | None) -> None:
        text, is_whole, error = "", False, None
        try:
            async for data in _events(answer):
                if data == b"[DONE]":
                    is_whole = True
                    break
                if (chunk := json.loads(data)).get("error"):
                    error = chunk
                    break
                chunk.pop("lemon", None)
                text += content_of(chunk)
                is_whole |= bool(choice_of(chunk).get("finish_reason"))
                relay.emit(Delta(chunk))
                self._give(check, Text(text))
        except (httpx.HTTPError, *_MALFORMED):
            is_whole = False
        if error or not is_whole:
            cut = error_body("Upstream's answer broke off.", "upstream_failed", "server_error")
            relay.emit(End(error or cut))
        else:
            self._give(check, Text(text, is_final=True))
            relay.emit(End())

    async def _whole(self, answer: httpx.Response, relay: Relay, check: Check | None) -> Response:
        try:
            body: Json = json.loads(await answer.aread())
            choice = body["choices"][0]
            text = content_of(chunk := chunk_of({}, {"content": choice["message"].get("content")}))
        except _MALFORMED:
            return replies.refusal(502, "Upstream sent no chat completion.", "upstream_failed")
        relay.emit(Delta(chunk))
        self._give(check, Text(text, is_final=True))
        relay.emit(End())
        content, _, last = result = await replies.collected(relay.chunks())
        if "error" in last:
            return replies.whole(last, 500)
        if reason := result.finish_reason:  # It was stopped. Other fields could hold the rest.
            message = {"role": "assistant", "content": content}
            body["choices"] = [{"index": 0, "message": message, "finish_reason": reason}]
        return replies.whole(body | {"lemon": last["lemon"]}, 200, _forwarded(answer.headers))

    def _give(self, check: Check | None, text: Text) -> None:
        if check:
            check.text = text
            self.service.engine.woken.set()


async def _events(answer: httpx.Response) -> AsyncIterator[bytes]:
    """The data of each server-sent event. httpx's own lines also end at U+2028, inside JSON."""
    rest, data = b"", list[bytes]()
    async for piece in answer.aiter_bytes():
        *lines, rest = (rest + piece).split(b"\n")
        if len(rest) > MAX_BYTES:
            raise ValueError("An event is too long.")
        for line in map(bytes.rstrip, lines):
            if line.startswith(b"data:"):
                data.append(line.removeprefix(b"data:").strip())
            elif data and not line:
                yield b"\n".join(data)
                data = []


async def _as_it_is(answer: httpx.Response) -> Response:
    return Response(await answer.aread(), answer.status_code, _forwarded(answer.headers))


def _forwarded(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name not in _NOT_FORWARDED}
