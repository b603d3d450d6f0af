import json
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import openai
import pytest

from lemon.serving import checking
from tests import tiny
from tests.llm import families
from tests.serving.servers import (
    ANSWER,
    USAGE,
    Upstream,
    ask,
    assert_verdict,
    running,
    user,
    wait_until,
    with_threshold,
)

TEXTS = [
    ANSWER,
    "<think>Hm. Or not.</think>\n\nIn Oslo. Yes.",
    "Well. Maybe so.</think>In Oslo.",
    "",
]


@pytest.mark.parametrize(
    ("architecture", "family"),
    [("llama", "chatml"), ("mistral", "llama2"), ("gpt2", "qwen3"), ("jamba", "qwen3.5")],
)
def test_the_verdict_is_the_librarys_however_the_text_arrives(
    serve, upstream, monkeypatch, architecture, family
):
    monkeypatch.setattr(checking, "WORTH_A_PASS", 1)
    monkeypatch.setattr(checking, "PIECE", 9)
    model = tiny.llm(architecture, vocab_size=families.VOCABULARY)
    monitored = tiny.monitor("lemon-claims").attach(model, families.tokenizer(family))
    client = serve(monitored, upstream=upstream.url)
    for text in TEXTS:
        report = monitored.score(user(), text)
        for stream, size in ((False, 1), (True, 2), (True, 200)):
            content, reason, verdict = ask(
                client, stream=stream, extra_body={"say": text, "size": size, "pace": 0.003}
            )
            assert (content, reason) == (text, "length")
            assert_verdict(verdict, report)


def test_requests_and_answers_pass_unchanged(serve, upstream):
    client = serve(upstream=upstream.url)
    body = b'{"messages":  [{"role": "user", "content": "H\\u00e9"}], "novel": 1e0}'
    headers = {"content-type": "application/json", "authorization": "Bearer k", "x-team": "a"}
    reply = httpx.post(f"{client.url}/chat/completions", content=body, headers=headers)
    direct = httpx.post(f"{upstream.url}/chat/completions", content=body, headers=headers).json()
    (seen, got), _ = upstream.requests
    assert got == body and headers.items() <= dict(seen).items()
    assert reply.json() == direct | {"lemon": reply.json()["lemon"]}
    *_, last = client.chat.completions.create(model="a", messages=user(), stream=True)
    assert (last.id, last.usage.to_dict()) == ("theirs", USAGE)
    assert list(client.models.list()) == []


def test_the_prompt_and_each_sentence_are_read_while_upstream_works(serve, upstream, monitored):
    client, lengths = serve(upstream=upstream.url), []
    with monitored.model.register_forward_pre_hook(lambda _, x: lengths.append(x[0].shape[1])):
        stream = client.chat.completions.create(
            model="a", messages=user(), stream=True, extra_body={"pause_at": 36}
        )
        first = next(chunk.lemon for chunk in stream if hasattr(chunk, "lemon"))
        upstream.go_on.set()
        list(stream)
    prompt, ids, *_ = monitored.encoder.exchange(user(), ANSWER)
    assert [claim["text"] for claim in first["claims"]] == ["Anna lives in Oslo."]
    assert sum(lengths) == len(prompt) + len(ids) - 1


@pytest.mark.parametrize("status", [302, 401, 429, 503])
def test_upstreams_errors_pass_through(serve, upstream, status):
    url = f"{serve(upstream=upstream.url).url}/chat/completions"
    reply = httpx.post(url, json={"messages": user(), "status": status, "stream": True})
    assert (reply.status_code, reply.json()) == (status, {"error": {"message": "Slow down."}})
    assert (reply.headers["retry-after"], "location" in reply.headers) == ("7", False)


def test_an_answer_that_could_not_be_checked_says_so(serve, upstream):
    client, holding = (serve(upstream=upstream.url, holds=holds) for holds in (False, True))
    picture = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]}]
    for options, cause, is_known_first in [
        ({"messages": picture}, "image_url", True),
        ({"messages": user("7" * 1100)}, "context is 1024", True),
        ({"n": 2}, "one choice", True),
        ({"extra_body": {"say": "7" * 1100, "size": 600}}, "context is 1024", False),
    ]:
        for stream in (False, True):
            content, _, verdict = ask(client, stream=stream, **options)
            assert content and (verdict["status"], verdict["score"]) == ("unchecked", None)
            assert cause in verdict["reason"]
            upstream.requests.clear()
            with pytest.raises(openai.APIError, match=cause):
                ask(holding, stream=stream, **options)
            assert bool(upstream.requests) != is_known_first


def test_text_that_the_check_would_not_read_is_unchecked_or_never_released(serve, upstream):
    client, holding = (serve(upstream=upstream.url, holds=holds) for holds in (False, True))
    said = {"index": 0, "message": {"content": "Yes it is."}}
    second = {"index": 1, "delta": {"content": "No it is not."}, "finish_reason": "stop"}
    for asked in [
        {"body": {"choices": [said, said | {"index": 1}]}},
        {"body": {"choices": [{"message": {"content": [{"type": "text", "text": "No it is"}]}}]}},
        {"events": f"data: {json.dumps({'choices': [second]})}\n\ndata: [DONE]\n\n"},
    ]:
        passed, held = (
            httpx.post(f"{x.url}/chat/completions", json={"messages": user()} | asked).text
            for x in (client, holding)
        )
        assert '"status": "unchecked"' in passed and "it is" in passed
        assert '"error"' in held and "it is" not in held


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("", "broke off"),
        ('error: {"message": "No room."}\n\n', "No room"),
        ("data: {\n\n", "broke"),
    ],
)
def test_a_stream_with_no_finish_reason_is_an_error(serve, upstream, ending, cause):
    first = json.dumps({"choices": [{"index": 0, "delta": {"content": "It is."}}]})
    events = f"data: {first}\n\n{ending}data: [DONE]\n\n"
    with pytest.raises(openai.APIError, match=cause):
        ask(serve(upstream=upstream.url), stream=True, extra_body={"events": events})


def test_reasoning_that_the_template_opened_raises_no_alarm(serve, upstream):
    model = tiny.llm(vocab_size=families.VOCABULARY)
    monitored = tiny.monitor("lemon-claims").attach(model, families.tokenizer("qwen3.5"))
    client = serve(with_threshold(monitored, 0), upstream=upstream.url, holds=True)
    extra = {"say": "Maybe Mars. No it is not. Let me see.</think>Oslo.", "pace": 0.02}
    verdict = ask(client, stream=True, extra_body=extra)[2]
    assert [claim["text"] for claim in verdict["claims"]] == ["Oslo."]


def test_a_broken_upstream_is_an_error(serve, upstream):
    url = f"{serve(upstream=upstream.url).url}/chat/completions"
    events = httpx.post(url, json={"messages": user(), "stream": True, "break_at": 30}).text
    last = json.loads(events.split("data: ")[-2])
    assert (last["error"]["code"], last["lemon"]["status"]) == ("upstream_failed", "unchecked")
    with running(Upstream()) as gone:
        client = serve(upstream=gone)
    with pytest.raises(openai.InternalServerError, match="ConnectError"):
        ask(client)


@pytest.mark.parametrize("size", [1, 7, 200])
def test_stopping_lets_nothing_of_a_flagged_sentence_out(serve, upstream, monitored, size):
    claims = sorted(monitored.score(user(), ANSWER).claims, key=lambda claim: claim.score)
    others = " ".join(claim.text for claim in claims[:-1] if claim.text.endswith("."))
    text = f"{others}\n{claims[-1].text}\nThat is all."
    scores = [claim.score for claim in monitored.score(user(), text).claims]
    at, limit = scores.index(max(scores)), sum(sorted(scores)[-2:]) / 2
    kept = text[: monitored.score(user(), text).claims[at - 1].end]
    client = serve(with_threshold(monitored, limit), upstream=upstream.url, holds=True)
    assert at > 0
    for stream in (False, True):
        answer = ask(client, stream=stream, extra_body={"say": text, "size": size})
        assert (*answer[:2], answer[2]["status"]) == (kept, "content_filter", "flagged")
    whole = client.chat.completions.create(model="a", messages=user(), extra_body={"say": text})
    assert whole.choices[0].logprobs is None


def test_a_client_that_leaves_ends_upstreams_stream(serve, upstream):
    client = serve(upstream=upstream.url)
    options = {"stream": True, "extra_body": {"pause_at": 9}}
    with client.chat.completions.create(model="a", messages=user(), **options) as stream:
        next(stream)
        assert upstream.streaming == 1
    wait_until(lambda: not (upstream.streaming or client.service.engine.running))


@pytest.mark.parametrize(
    ("headers", "upstream_key", "forwarded"),
    [
        ({"authorization": "Bearer ours"}, None, None),
        ({"authorization": "Bearer ours"}, "shared", "Bearer shared"),
        ({"authorization": "Bearer own", "x-lemon-key": "ours"}, "shared", "Bearer own"),
        ({"authorization": "Bearer ours", "x-lemon-key": "ours"}, None, "Bearer ours"),
    ],
)
def test_which_key_upstream_gets(serve, upstream, headers, upstream_key, forwarded):
    url = serve(upstream=upstream.url, key="ours", upstream_key=upstream_key).url
    httpx.post(f"{url}/chat/completions", json={"messages": user()}, headers=headers)
    [(seen, _)] = upstream.requests
    assert (seen.get("authorization"), seen.get("x-lemon-key")) == (forwarded, None)


def test_the_examples_in_the_docs(serve, upstream, monitored, capsys):
    url, page = serve(upstream=upstream.url).url, Path(__file__).parents[2] / "docs/serving.md"
    for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
        exec(code.replace("http://127.0.0.1:8080/v1", url), {})
    report = monitored.score("The bridge opened in 1932. When did it open?", ANSWER)
    expected = "flagged" if report.flagged else "no_alarm", pytest.approx(report.score, rel=2e-3)
    lines = map(str.split, capsys.readouterr().out.splitlines())
    assert [(status, float(score)) for status, score in lines] == [expected] * 3


def test_many_clients_with_faults_each_get_their_own_answer_and_leave_nothing(serve, upstream):
    client = serve(upstream=upstream.url)

    def one(number):
        text, fault = (
            f"Ticket {number} is open. It is number {number}.",
            random.Random(number).random(),
        )
        extra = {"say": text, "size": 9} | ({"break_at": 20} if fault < 0.15 else {})
        if fault > 0.85:
            options = {"stream": True, "extra_body": extra | {"pause_at": 20}}
            client.chat.completions.create(model="a", messages=user(), **options).close()
        elif fault < 0.15:
            with pytest.raises(openai.APIError, match="broke off"):
                ask(client, stream=True, extra_body=extra)
        else:
            content, _, verdict = ask(client, user(f"{number}?"), number % 2, extra_body=extra)
            assert content == " ".join(claim["text"] for claim in verdict["claims"]) == text

    with ThreadPoolExecutor(32) as pool:
        list(pool.map(one, range(96)))
    engine = client.service.engine
    wait_until(lambda: not (upstream.streaming or engine.running or engine.waiting))
