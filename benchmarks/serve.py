"""What `lemon serve` gains by sharing passes, and what it adds in front of another server.

The service is a process of its own. This one holds the clients, and the paced upstream.
"""

import asyncio
import json
import socket
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from statistics import median

import httpx
import uvicorn
from fastapi import FastAPI
from fastapi.responses import StreamingResponse

from benchmarks.measure import MEDIUM, SENTENCE
from lemon.cli.terminal import run_command

CHATS, NEW_TOKENS = 16, 32


def main(llm: str = MEDIUM, rounds: int = 3, pace: float = 0.03) -> None:
    """Upstream takes --pace seconds for each word."""
    asyncio.run(_throughput(llm, rounds))
    asyncio.run(_proxy(llm, rounds, pace))


def _text(sentences: int, seed: int) -> str:
    return "".join(SENTENCE.format(seed + i, 1900 + i, seed % 89 + i) for i in range(sentences))


def _request(sentences: int, seed: int) -> dict:
    """No two seeds share more than the template and a word."""
    content = f"{_text(sentences, 1000 * seed)}Describe the lines at length."
    return {"messages": [{"role": "user", "content": content}], "max_tokens": NEW_TOKENS}


async def _throughput(llm: str, rounds: int) -> None:
    async with _service(llm) as client:

        async def chat(seed: int) -> int:
            reply = await client.post(
                "chat/completions", json=_request(2, seed) | {"temperature": 0}
            )
            return reply.raise_for_status().json()["usage"]["completion_tokens"]

        await chat(0)
        tokens, seconds = [0, 0], [0.0, 0.0]
        for turn in range(2 * rounds):
            together, start = turn % 2, time.perf_counter()
            chats = [chat(1 + CHATS * turn + index) for index in range(CHATS)]
            counts = await asyncio.gather(*chats) if together else [await one for one in chats]
            tokens[together] += sum(counts)
            seconds[together] += time.perf_counter() - start
    alone, shared = (count / time for count, time in zip(tokens, seconds, strict=True))
    print(
        f"{CHATS} chats: {alone:.1f} tokens/s one by one; together {shared / alone:.2f} times that"
    )


async def _proxy(llm: str, rounds: int, pace: float) -> None:
    async with _upstream(pace) as direct, _service(llm, "--upstream", str(direct.base_url)) as ours:
        await _streamed(ours, _request(2, 0))
        for sentences in (4, 30):
            delays, ratios = [], []
            for turn in range(rounds):
                request = _request(sentences, sentences + 100 * turn)
                (first, whole), (own_first, own) = [
                    await _streamed(x, request) for x in (direct, ours)
                ]
                delays.append(1e3 * (own_first - first))
                ratios.append(own / whole)
            print(
                f"proxy, prompt of {sentences} sentences: first token {median(delays):+.1f} ms; "
                f"verdict at {median(ratios):.3f} times upstream's {whole:.1f} s"
            )


async def _streamed(client: httpx.AsyncClient, request: dict) -> tuple[float, float]:
    """The seconds until the first text, and until the end."""
    start, first = time.perf_counter(), 0.0
    async with client.stream("POST", "chat/completions", json=request | {"stream": True}) as reply:
        async for line in reply.raise_for_status().aiter_lines():
            assert "unchecked" not in line, line
            if not first and '"content"' in line:
                first = time.perf_counter() - start
    return first, time.perf_counter() - start


@asynccontextmanager
async def _upstream(pace: float) -> AsyncIterator[httpx.AsyncClient]:
    async def events() -> AsyncIterator[str]:
        start, words = time.perf_counter(), _text(12, 0).split()
        for index, word in enumerate(words, 1):
            await asyncio.sleep(start + index * pace - time.perf_counter())
            reason = "stop" if index == len(words) else None
            choice = {"index": 0, "delta": {"content": f"{word} "}, "finish_reason": reason}
            yield f"data: {json.dumps({'choices': [choice]})}\n\n"
        yield "data: [DONE]\n\n"

    app, port = FastAPI(), _free_port()
    app.post("/v1/chat/completions")(
        lambda: StreamingResponse(events(), media_type="text/event-stream")
    )
    server = uvicorn.Server(uvicorn.Config(app, port=port, log_level="warning"))
    serving = asyncio.create_task(server.serve())
    async with _client(port) as client:
        yield client
    server.should_exit = True
    await serving


@asynccontextmanager
async def _service(llm: str, *options: str) -> AsyncIterator[httpx.AsyncClient]:
    port = _free_port()
    command = [sys.executable, "-m", "lemon", "serve", "--llm", llm, "--port", str(port), *options]
    with subprocess.Popen(command) as process:
        try:
            async with _client(port) as client:
                while process.poll() is None:
                    with suppress(httpx.TransportError):
                        await client.get(f"http://127.0.0.1:{port}/health")
                        break
                    await asyncio.sleep(0.2)
                yield client
        finally:
            process.kill()


def _client(port: int) -> httpx.AsyncClient:
    return httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}/v1/", timeout=None, trust_env=False)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


if __name__ == "__main__":
    run_command(main)
