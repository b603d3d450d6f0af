"""`lemon serve` as a process, in front of servers that are processes too."""

import contextlib
import itertools
import os
import random
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import openai
import psutil
import pytest

from lemon import Monitor
from lemon.llm.loading import load_llm
from tests import tiny
from tests.pipeline.project import ENVIRONMENT
from tests.pipeline.servers import free_port
from tests.serving.servers import ask, assert_verdict, user, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def llm(tmp_path_factory):
    return str(tiny.save(tmp_path_factory.mktemp("llm"), template=tiny.CHATML))


@contextlib.contextmanager
def started(command, port, log=None):
    def is_up():
        assert process.poll() is None
        with contextlib.suppress(httpx.HTTPError):
            return httpx.get(f"http://127.0.0.1:{port}/health").is_success

    environment = ENVIRONMENT | {"HF_HUB_OFFLINE": "1", "PYTHONPATH": os.getcwd()}
    command = [*command, "--port", str(port)]
    with subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process:
        try:
            wait_until(is_up, 180)
            yield process
        finally:
            process.kill()


def client_of(port):
    return openai.OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key="a-key", max_retries=0)


def test_in_front_of_transformers_serve_it_gives_the_same_answers_and_logs_none(
    llm, stack, tmp_path
):
    theirs, ours, log = free_port(), free_port(), stack.enter_context((tmp_path / "log").open("w"))
    stack.enter_context(started(["transformers", "serve", llm, "--host", "127.0.0.1"], theirs))
    command = ["lemon", "serve", "--llm", llm, "--upstream", f"http://127.0.0.1:{theirs}/v1"]
    stack.enter_context(started(command, ours, log))
    monitored = Monitor.load().attach(*load_llm(llm))
    options = {"max_tokens": 40, "temperature": 0, "extra_body": {"model": llm}}
    direct = client_of(theirs).chat.completions.create(model=llm, messages=user(), **options)
    for stream in (True, False):
        content, reason, verdict = ask(client_of(ours), stream=stream, **options)
        assert_verdict(verdict, monitored.score(user(), content))
    assert (content, reason) == (direct.choices[0].message.content, direct.choices[0].finish_reason)
    assert not [word for word in ("Oslo", "a-key") if word in (tmp_path / "log").read_text()]


def test_2000_mixed_requests_with_dropped_connections_and_a_killed_upstream(llm, stack):
    theirs, ours = free_port(), free_port()
    mock = [sys.executable, "-m", "uvicorn", "--factory", "tests.serving.servers:Upstream"]
    mock += ["--no-access-log", "--lifespan", "off"]
    upstream = stack.enter_context(started(mock, theirs))
    command = ["lemon", "serve", "--llm", llm, "--upstream", f"http://127.0.0.1:{theirs}/v1"]
    service = psutil.Process(
        stack.enter_context(started([*command, "--cache-gb", "0.01"], ours)).pid
    )
    client, memory, done, is_back = client_of(ours), {}, itertools.count(), threading.Event()

    def one(number):
        text = f"Ticket {number} is open. Its number is {number}."
        kind = random.Random(number).choice(["stream", "stream", "whole", "score", "dropped"])
        extra, messages = {"say": text, "size": 12, "pace": 0.01}, user(f"{number}? {tiny.TEXT}")
        if (count := next(done)) == 1000:
            upstream.kill()
            upstream.wait()
            stack.enter_context(started(mock, theirs))
            is_back.set()
        memory[count] = service.memory_info().rss
        try:
            if kind == "dropped":
                create = client.chat.completions.create
                create(model="a", messages=messages, stream=True, extra_body=extra).close()
                return kind
            if kind == "score":
                row = {"messages": messages, "response": text}
                content, verdict = text, client.post("score", body=row, cast_to=object)["lemon"]
            else:
                content, _, verdict = ask(client, messages, kind == "stream", extra_body=extra)
        except openai.APIError as error:
            assert error.code == "upstream_failed" and is_back.wait(180)
            return "failed"
        assert content == " ".join(claim["text"] for claim in verdict["claims"]) == text
        assert verdict["status"] in ("flagged", "no_alarm")
        return kind

    with ThreadPoolExecutor(32) as pool:
        kinds = Counter(pool.map(one, range(2000)))
    assert 0 < kinds["failed"] < 100
    assert memory[1999] < 1.03 * memory[500]
    metrics = f"http://127.0.0.1:{ours}/metrics"
    wait_until(lambda: 'lemon_jobs{state="running"} 0.0' in httpx.get(metrics).text)
