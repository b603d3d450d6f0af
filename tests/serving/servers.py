"""Servers on loopback, and what the tests of the service share."""

import asyncio
import contextlib
import json
import socket
import threading
from dataclasses import replace

import pytest
import uvicorn
from fastapi import Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from tests import tiny
from tests.pipeline.servers import wait_for

USAGE = {"prompt_tokens": 3, "completion_tokens": 4, "total_tokens": 7}
ANSWER = "Anna lives in Oslo. She is a baker, and Ben\u2028is 41 years old.\n\n- Dvořák 東京。Done"


def user(text=tiny.TEXT):
    return [{"role": "user", "content": text}]


@contextlib.contextmanager
def running(app):
    """The base URL of an ASGI app."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(app, log_level="critical", interface="asgi3"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_until(lambda: server.started)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        finally:
            server.should_exit = True
            thread.join(30)


def wait_until(condition, seconds=30):
    wait_for(condition, seconds, pause=0.005)


class Upstream:
    """Answers with the request's own `say`, in pieces of `size`, and can fail as it asks."""

    def __init__(self):
        self.requests, self.streaming = [], 0
        self.go_on = threading.Event()

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":
            request = Request(scope, receive)
            self.requests.append((request.headers, body := await request.body()))
            response = self.respond(json.loads(body)) if body else JSONResponse({"data": []})
            await response(scope, receive, send)

    def respond(self, asked):
        if status := asked.get("status"):
            headers = {"retry-after": "7", "location": "/elsewhere"}
            return JSONResponse({"error": {"message": "Slow down."}}, status, headers)
        frame, text = {"id": "theirs", "created": 1, "model": "big"}, asked.get("say", ANSWER)
        if "events" in asked:
            return Response(asked["events"], media_type="text/event-stream")
        if asked.get("stream"):
            return StreamingResponse(
                self.events(asked, frame, text), media_type="text/event-stream"
            )
        choice = {"index": 0, "message": {"role": "assistant", "content": text}}
        if "body" in asked:
            return JSONResponse(asked["body"])
        choice |= {"finish_reason": "length", "logprobs": {"content": [{"token": text}]}}
        return JSONResponse(frame | {"choices": [choice], "usage": USAGE, "extra": 1})

    async def events(self, asked, frame, text):
        def event(**fields):
            return f"data: {json.dumps(frame | fields, ensure_ascii=False)}\r\n\r\n"

        size = asked.get("size", 3)
        self.streaming += 1
        try:
            yield ": ping\n\n" + event(choices=[{"index": 0, "delta": {"role": "assistant"}}])
            for start in range(0, len(text), size):
                if start >= asked.get("break_at", len(text)):
                    raise ConnectionError
                while start >= asked.get("pause_at", len(text)) and not self.go_on.is_set():
                    await asyncio.sleep(0.005)
                await asyncio.sleep(asked.get("pace", 0))
                yield event(
                    choices=[{"index": 0, "delta": {"content": text[start : start + size]}}]
                )
            yield event(choices=[{"index": 0, "delta": {}, "finish_reason": "length"}])
            yield event(choices=[], usage=USAGE) + "data: [DONE]\n\n"
        finally:
            self.streaming -= 1


def ask(client, messages=None, stream=False, **options):
    """The content, the finish reason and the verdict, whether streamed or not."""
    create, messages = client.chat.completions.create, messages or user()
    if not stream:
        completion = create(model="any", messages=messages, **options)
        [choice] = completion.choices
        return choice.message.content, choice.finish_reason, completion.lemon
    chunks = [
        x for x in create(model="any", messages=messages, stream=True, **options) if x.choices
    ]
    content = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    return content, chunks[-1].choices[0].finish_reason, chunks[-1].lemon


def assert_verdict(verdict, report):
    """The service says what the library does."""
    own = report.to_json()["claims"]
    status = "unchecked" if not own else "flagged" if report.flagged else "no_alarm"
    assert verdict["status"] == status
    for name in ("start", "end", "text", "kind", "evidence"):
        assert [claim[name] for claim in verdict["claims"]] == [claim[name] for claim in own]
    scores = [verdict["score"] or 0, *(claim["score"] for claim in verdict["claims"])]
    expected = [report.score, *(claim["score"] for claim in own)]
    assert scores == pytest.approx(expected, rel=2e-3, abs=1e-6)


def with_threshold(monitored, threshold):
    calibration = monitored.monitor.calibration.model_copy(update={"threshold": threshold})
    monitor = replace(monitored.monitor, calibration=calibration)
    return monitor.attach(monitored.model, monitored.encoder.tokenizer)
