import sys
from dataclasses import replace

import httpx
import openai
import pytest

from lemon.cli.app import main
from lemon.serving import limits
from tests import tiny
from tests.serving.servers import ANSWER, ask, assert_verdict, user, wait_until

JSON = {"content-type": "application/json"}


@pytest.mark.parametrize("architecture", ["llama", "recurrent_gemma"])
def test_score_takes_the_rows_of_a_file_and_with_a_guard_a_prompt_alone(
    serve, upstream, architecture
):
    guard = replace(tiny.monitor("lemon-signature"), objective="jailbreak")
    llm = tiny.llm(architecture), tiny.tokenizer(tiny.CHATML)
    monitored = tiny.monitor("lemon-claims").attach(*llm, guard)
    url = f"{serve(monitored, upstream=upstream.url).url}/score"
    row = {"System": "Be brief.", "question": "Where?", "contexts": [tiny.TEXT]}
    for _ in range(2):  # The second time, the system turn is cached.
        verdict = httpx.post(url, json=row | {"answer": ANSWER}).json()["lemon"]
        assert_verdict(verdict, monitored.score(row, ANSWER))
        assert verdict["risk"] == pytest.approx(guard.attach(*llm).score(row).risk, abs=1e-4)
    alone = httpx.post(url, json=row).json()["lemon"]
    assert (alone["status"], alone["risk"]) == (
        "unchecked",
        pytest.approx(verdict["risk"], abs=1e-4),
    )


def test_refusals_have_openais_shape_and_name_their_cause(serve, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 200_000)
    chat, hello = "chat/completions", {"messages": user("Hi")}
    with httpx.Client(base_url=serve().url) as client:
        for path, request, status, cause in [
            (chat, {"content": b"{", "headers": JSON}, 400, "Invalid JSON"),
            (chat, {"json": {"messages": []}}, 400, "`messages`"),
            (chat, {"json": {"messages": [{"role": "user"}]}}, 400, "no `content`"),
            *(
                (chat, {"json": hello | {name: value}}, 400, f"`{name}`")
                for name, value in {
                    **{"n": 2, "temperature": -1, "tool_choice": "required", "logprobs": True},
                    **{"response_format": {"type": "json_object"}, "logit_bias": {"999": 1}},
                }.items()
            ),
            (
                chat,
                {"json": hello | {"chat_template_kwargs": {"chat_template": "x"}}},
                400,
                "cannot",
            ),
            (chat, {"json": hello | {"max_tokens": 2000}}, 400, "context is 1024"),
            (chat, {"json": {"messages": user("7" * 100_000)}}, 400, "characters"),
            (chat, {"json": hello | {"tools": [{"7" * 100_000: 1}]}}, 400, "characters"),
            (chat, {"json": {"messages": user("7" * 300_000)}}, 413, "bytes"),
            (chat, {"content": iter([b"7" * 150_000] * 2), "headers": JSON}, 413, "bytes"),
            (chat, {"content": b"{}"}, 415, "Content-Type"),
            (chat, {"json": hello, "headers": {"host": "example.com"}}, 403, "localhost"),
            ("score", {"json": [1]}, 400, "one JSON object"),
            ("score", {"json": hello}, 400, "response is missing"),
            ("score", {"json": hello | {"response": "7" * 1100}}, 400, "context is 1024"),
            ("completions", {"json": hello}, 404, "/docs"),
        ]:
            reply = client.post(path, **request)
            assert (reply.status_code, cause in reply.json()["error"]["message"]) == (status, True)
        assert client.request("GET", "models", content=b"7").status_code == 400


def test_a_full_queue_gives_429_until_a_place_is_free(serve, upstream):
    client = serve(upstream=upstream.url, max_requests=1)
    options = {"stream": True, "extra_body": {"pause_at": 3}}
    with client.chat.completions.create(model="a", messages=user(), **options):
        with pytest.raises(openai.RateLimitError, match="queue is full"):
            ask(client)
        assert httpx.get(client.url.replace("/v1", "/health")).json() == {"status": "ok"}
    wait_until(lambda: not upstream.streaming)
    assert ask(client.with_options(max_retries=3))[0] == ANSWER


def test_a_key_guards_all_but_health_and_the_docs(serve):
    client = serve(key="ours")
    with pytest.raises(openai.AuthenticationError):
        ask(client)
    status = ask(client.with_options(api_key="ours"), max_tokens=7)[2]["status"]
    with httpx.Client(base_url=client.url.removesuffix("/v1")) as plain:
        paths = ("/health", "/docs", "/openapi.json", "/metrics", "/v1/models")
        assert [plain.get(path).status_code for path in paths] == [200, 200, 200, 401, 401]
        page = plain.get("/docs").text
        metrics = plain.get("/metrics", headers={"x-lemon-key": "ours"}).text
    assert "POST /v1/score" in page and "evidence" in page and "<script" not in page
    assert f'lemon_verdicts_total{{status="{status}"}} 1.0' in metrics
    assert 'lemon_tokens_total{kind="generated"} 7.0' in metrics


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--host 0.0.0.0", "LEMON_API_KEY"),
        ("--upstream localhost:8000", "base URL"),
        ("--upstream http://me:secret@localhost/v1", "LEMON_UPSTREAM_KEY"),
    ],
)
def test_what_is_refused_before_it_listens(monkeypatch, options, cause):
    monkeypatch.delenv("LEMON_API_KEY", raising=False)
    monkeypatch.setattr(sys, "argv", ["lemon", "serve", "--llm", "none", *options.split()])
    with pytest.raises(SystemExit, match=cause):
        main()
