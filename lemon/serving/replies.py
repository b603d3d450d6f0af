"""A relay's chunks as an HTTP response."""

import json
from collections.abc import AsyncIterator, Mapping
from typing import NamedTuple

from fastapi.responses import Response, StreamingResponse

from lemon.serving.events import Json
from lemon.serving.protocol import choice_of, content_of, error_body


class Collected(NamedTuple):
    content: str
    tool_calls: list[Json]
    last: Json
    """The chunk or the error that has the verdict."""

    @property
    def finish_reason(self) -> str | None:
        return choice_of(self.last).get("finish_reason")


async def collected(chunks: AsyncIterator[Json]) -> Collected:
    every = [chunk async for chunk in chunks]
    deltas = (choice_of(chunk).get("delta", {}) for chunk in every)
    calls = [call for delta in deltas for call in delta.get("tool_calls", [])]
    return Collected("".join(map(content_of, every)), calls, every[-1])


def whole(body: Json, status: int = 200, headers: Mapping[str, str] = {}) -> Response:
    """The verdict is in the headers too, for clients that drop fields which they do not know."""
    verdict = body.get("lemon", {})
    own = {
        f"x-lemon-{x}": str(verdict[x]) for x in ("status", "score") if verdict.get(x) is not None
    }
    return Response(json.dumps(body), status, {**headers, **own}, "application/json")


def refusal(status: int, message: str, code: str, headers: Mapping[str, str] = {}) -> Response:
    kind = {429: "rate_limit_error"}.get(status, "server_error" if status >= 500 else None)
    return whole(error_body(message, code, kind or "invalid_request_error"), status, headers)


def streamed(chunks: AsyncIterator[Json], headers: Mapping[str, str] = {}) -> Response:
    async def events() -> AsyncIterator[str]:
        async for chunk in chunks:
            yield f"data: {json.dumps(chunk)}\n\n"
        yield "data: [DONE]\n\n"

    own = {"cache-control": "no-store", "x-accel-buffering": "no"}
    return StreamingResponse(events(), headers={**headers, **own}, media_type="text/event-stream")
