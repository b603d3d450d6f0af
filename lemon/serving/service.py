"""What the handlers share, and the two that need no other server."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING

from fastapi import Request, Response

from lemon.errors import LemonError, UnsupportedError
from lemon.files.record import record_of
from lemon.llm.context import check_fits, rescales_positions
from lemon.serving import replies
from lemon.serving.checking import Check, Text
from lemon.serving.config import Config
from lemon.serving.engine import Engine
from lemon.serving.events import End, Json
from lemon.serving.jobs import Job
from lemon.serving.metrics import Metrics
from lemon.serving.protocol import Completion, parsed
from lemon.serving.relay import Relay
from lemon.serving.writing import Writing
from lemon.verification import require

if TYPE_CHECKING:
    from lemon.monitored import Monitored


class Service:
    def __init__(self, monitored: "Monitored", config: Config) -> None:
        if monitored.monitor.objective != "hallucination":
            raise LemonError("The service checks answers. Give a jailbreak monitor as the guard.")
        self.monitored, self.config = monitored, config
        self.engine = Engine(monitored, config.cache_gb)
        self.metrics = Metrics(self.engine)
        if not config.upstream:
            require(monitored.model, "generation")
            if not self.engine.pasts.blank.is_whole or rescales_positions(monitored.model):
                raise UnsupportedError(
                    "The service cannot generate with this LLM, whose cache cannot simply go on. "
                    "It can check the answers of an --upstream."
                )

    def relay(self, holds: bool) -> Relay:
        return Relay(self.monitored.monitor.threshold, holds, self.metrics.count_verdict)

    async def start[SomeJob: Job](self, request: Request, make: Callable[[], SomeJob]) -> SomeJob:
        """Tokenize off the event loop. The job is cancelled when the request ends in any way."""
        self.engine.submit(job := await asyncio.to_thread(make))
        request.state.cleanup.callback(self.engine.cancel, job)
        request.state.cleanup.callback(self.metrics.count_tokens, job)
        return job

    async def complete(self, request: Request) -> Response:
        asked = await asyncio.to_thread(parsed, Completion, await request.body())
        relay = self.relay(self.config.holds)
        job = await self.start(
            request, lambda: Writing(self.monitored, asked, relay.emit, self.config)
        )

        async def with_usage() -> AsyncIterator[Json]:
            async for chunk in relay.chunks():
                yield chunk
            if (asked.stream_options or {}).get("include_usage") and "error" not in chunk:
                yield job.frame | {"choices": [], "usage": job.usage}

        if asked.stream:
            return replies.streamed(with_usage())
        content, calls, last = answer = await replies.collected(relay.chunks())
        if "error" in last:
            return replies.whole(last, 500)
        message: Json = {"role": "assistant", "content": content or (None if calls else "")}
        if calls:
            message["tool_calls"] = [{k: v for k, v in x.items() if k != "index"} for x in calls]
        choice = {"index": 0, "message": message, "finish_reason": answer.finish_reason}
        own = {"object": "chat.completion", "choices": [choice], "usage": job.usage}
        return replies.whole(job.frame | own | {"lemon": last["lemon"]})

    async def score(self, request: Request) -> Response:
        body, relay = await request.body(), self.relay(holds=False)

        def make() -> Check:
            conversation, response, _ = record_of(_object(body), answered=None)
            if response is None and not self.monitored.guard:
                raise LemonError("The response is missing. Only a --guard scores a prompt alone.")
            check = Check(self.monitored, conversation, relay.emit, expected=0)
            check.check_characters(len(text := response or ""))
            prompt, ids, *_ = check.encoder.exchange(conversation, text)
            check_fits(check.model, len(prompt), len(ids))
            check.positions, check.text = len(prompt) + len(ids), Text(text, is_final=True)
            return check

        await self.start(request, make)
        relay.emit(End())
        return replies.whole({"lemon": (await replies.collected(relay.chunks())).last["lemon"]})


def _object(body: bytes) -> Json:
    try:
        row = json.loads(body)
    except ValueError, RecursionError:
        row = None
    if not isinstance(row, dict):
        raise LemonError("The body must be one JSON object.")
    return row
