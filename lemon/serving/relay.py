"""Merge an answer's chunks with the verdicts on it, and hold back what is not yet checked."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from lemon.guarding import verdict
from lemon.report import Claim
from lemon.serving.events import Checked, Delta, End, Event, Failed, Json
from lemon.serving.protocol import Verdict, choice_of, chunk_of, content_of, error_body, new_frame

NO_ANSWER = "The response has no answer in words to check."


class Relay:
    """The last chunk with a choice has the verdict as `lemon`. So has an error, which ends all."""

    def __init__(self, threshold: float, holds: bool, count: Callable[[str], None]) -> None:
        """`count` is told the verdict's status."""
        self.threshold, self.holds, self.count = threshold, holds, count
        self.loop, self.events = asyncio.get_running_loop(), asyncio.Queue[Event]()
        self.frame, self.held = new_frame(""), deque[Json]()
        self.sent, self.cleared = 0, 0.0 if holds else float("inf")
        """How many characters of content have been sent, and how many may be."""
        self.claims: list[Claim] = []
        self.guarded: Json = {}

    def emit(self, event: Event) -> None:
        """From any thread."""
        with suppress(RuntimeError):  # The loop has closed.
            self.loop.call_soon_threadsafe(self.events.put_nowait, event)

    async def chunks(self) -> AsyncIterator[Json]:
        result: Checked | Failed | None = None
        has_ended = False
        while not (result and has_ended):
            event = await self.events.get()
            match event:
                case End(dict(error)):
                    reason = result.reason if isinstance(result, Failed) else "It was cut off."
                    yield error | self._unchecked(reason)
                    return
                case Failed(reason) if self.holds:
                    body = error_body(reason, "unchecked", "server_error")
                    yield body | self._unchecked(reason)
                    return
                case End():
                    has_ended = True
                case Checked() | Failed():
                    result = event
                case verdict.Verdict():
                    self.guarded = event._asdict()
                case Delta(chunk):
                    self.frame |= {key: chunk[key] for key in self.frame if chunk.get(key)}
                    self.held.append(chunk)
                case Claim():
                    self.claims.append(event)
            if isinstance(event, Checked):
                self.claims = event.claims
            if self.holds and isinstance(event, Claim | Checked):
                if alarms := [claim for claim in self.claims if claim.score > self.threshold]:
                    last = chunk_of(self.frame, {}, "content_filter")
                    yield last | self._verdict("flagged", score=alarms[0].score)
                    return
                self.cleared = event.end if isinstance(event, Claim) else float("inf")
            for chunk in self._released():
                yield chunk
            if isinstance(event, Claim):
                yield chunk_of(self.frame, {}) | {"lemon": {"claims": [asdict(event)]}}
        last = self.held.popleft() if self.held else chunk_of(self.frame, {})
        yield last | self._final(result)
        for chunk in self.held:
            yield chunk

    def _released(self) -> Iterator[Json]:
        """Chunks stay in order and unchanged, but the last one waits for the verdict.

        A chunk that waits gives up as much of its content as is cleared.
        """
        while self.held:
            content, room = content_of(chunk := self.held[0]), self.cleared - self.sent
            if len(content) > room or choice_of(chunk).get("finish_reason"):
                if (length := int(min(room, len(content)))) > 0:
                    yield self._split(length)
                return
            self.sent += len(content)
            yield self.held.popleft()

    def _split(self, length: int) -> Json:
        """Take the start of the first chunk's content. All else of that chunk comes later."""
        chunk = self.held[0]
        choice, content = choice_of(chunk), content_of(chunk)
        delta = choice["delta"] | {"content": content[length:]}
        role = {"role": delta.pop("role")} if "role" in delta else {}
        self.held[0], self.sent = (
            chunk | {"choices": [choice | {"delta": delta}]},
            self.sent + length,
        )
        return chunk_of(self.frame, role | {"content": content[:length]})

    def _final(self, result: Checked | Failed) -> Json:
        if isinstance(result, Failed) or not result.claims:
            return self._unchecked(result.reason if isinstance(result, Failed) else NO_ANSWER)
        status = "flagged" if result.score > self.threshold else "no_alarm"
        return self._verdict(status, score=result.score)

    def _unchecked(self, reason: str) -> Json:
        return self._verdict("unchecked", reason=reason)

    def _verdict(self, status: Any, **fields: Any) -> Json:
        self.count(status)
        fields |= {"threshold": self.threshold, "claims": self.claims} | self.guarded
        return {"lemon": Verdict(status=status, **fields).model_dump()}
