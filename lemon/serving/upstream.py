"""Forward requests to the server that answers them, and check what comes back."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress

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
LAST_BYTES_SECONDS = 0.05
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
        text, is_whole, events = "", False, _events(answer)
        error = error_body("Upstream's answer broke off.", "upstream_failed", "server_error")
        # However the stream fails, what counts is whether the answer had finished.
        with suppress(Exception):
            async for data in events:
                if data == b"[DONE]":
                    break
                if (chunk := json.loads(data)).get("error"):
                    error, is_whole = chunk, False
                    break
                chunk.pop("lemon", None)
                check = self._if_readable(check, chunk, "delta", relay)
                text += content_of(chunk)
                is_whole |= bool(choice_of(chunk).get("finish_reason"))
                relay.emit(Delta(chunk))
                self._give(check, Text(text))
        if is_whole:
            self._give(check, Text(text, is_final=True))
            with suppress(Exception):  # Only a connection that is read to its end is used again.
                await asyncio.wait_for(anext(events), LAST_BYTES_SECONDS)
        relay.emit(End(None if is_whole else error))

    async def _whole(self, answer: httpx.Response, relay: Relay, check: Check | None) -> Response:
        try:
            if (body := json.loads(await answer.aread())).get("error"):
                return await _as_it_is(answer)
            chunk = chunk_of({}, {"content": body["choices"][0]["message"].get("content")})
            check = self._if_readable(check, body, "message", relay)
        except _MALFORMED:
            return replies.refusal(502, "Upstream sent no chat completion.", "upstream_failed")
        relay.emit(Delta(chunk))
        self._give(check, Text(content_of(chunk), is_final=True))
        relay.emit(End())
        content, _, last = result = await replies.collected(relay.chunks())
        if "error" in last:
            return replies.whole(last, 500)
        if reason := result.finish_reason:  # It was stopped. Other fields could hold the rest.
            message = {"role": "assistant", "content": content}
            body["choices"] = [{"index": 0, "message": message, "finish_reason": reason}]
        return replies.whole(body | {"lemon": last["lemon"]}, 200, _forwarded(answer.headers))

    def _if_readable(
        self, check: Check | None, body: Json, part: str, relay: Relay
    ) -> Check | None:
        """The check, unless a chunk or a completion has text that it would not read."""
        choice = choice_of(body)
        said = choice.get(part) or {}
        if check and (said.get("reasoning_content") or said.get("reasoning")):
            check.opener = ""  # Upstream keeps the reasoning out of the content.
        is_alone = not (choice.get("index") or (body.get("choices") or [])[1:])
        if not check or (is_alone and isinstance(said.get("content"), str | None)):
            return check
        self.service.engine.cancel(check)
        relay.emit(Failed("Only one choice, with text as its content, can be checked."))
        return None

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
            elif line.startswith(b"error:"):  # As some releases of llama.cpp send it.
                data.append(b'{"error":%b}' % line.removeprefix(b"error:"))
            elif data and not line:
                yield b"\n".join(data)
                data = []


async def _as_it_is(answer: httpx.Response) -> Response:
    return Response(await answer.aread(), answer.status_code, _forwarded(answer.headers))


def _forwarded(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name not in _NOT_FORWARDED}
