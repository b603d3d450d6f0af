import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import openai
import pytest
import torch

from lemon import UnsupportedError
from lemon.serving import jobs
from lemon.serving.protocol import Completion
from lemon.serving.sampling import Sampler
from tests import tiny
from tests.llm import families
from tests.serving.servers import ANSWER, ask, assert_verdict, user, wait_until, with_threshold

PROMPTS = [user(tiny.TEXT[:length]) for length in (84, 5, 60, 30, 70)]


@pytest.fixture
def dictate(monkeypatch, monitored):
    """Has the LLM write a text, and then end."""

    def start(text):
        ids = [*monitored.encoder.response(text).ids, 1]
        monkeypatch.setattr(
            Sampler, "__call__", lambda _, x, own, n: x.new_tensor([ids[len(own) - n]], dtype=int)
        )

    return start


@pytest.mark.parametrize(
    ("architecture", "shares"),
    [
        *((name, True) for name in ("llama", "gpt2", "mistral", "gemma2")),
        *((name, False) for name in ("lfm2", "jamba")),
    ],
)
def test_requests_that_join_and_leave_get_what_the_library_gives_each_alone(
    serve, monkeypatch, architecture, shares
):
    monkeypatch.setattr(jobs, "PIECE", 16)
    model = tiny.llm(architecture, attention="eager" if architecture == "gemma2" else None)
    guard = replace(tiny.monitor("lemon-guard"), objective="jailbreak", max_layers=2)
    guard = guard if architecture in ("mistral", "lfm2") else None
    monitored = tiny.monitor("lemon-claims").attach(model, tiny.tokenizer(tiny.CHATML), guard)
    lengths, client, sizes = [40, 45, 9, 25, 3], serve(monitored), []
    reports = [
        monitored.generate(x, max_new_tokens=n) for x, n in zip(PROMPTS, lengths, strict=True)
    ]
    engine, everyone = client.service.engine, threading.Event()

    def before_a_pass(_, inputs):
        wait_until(lambda: everyone.is_set() or len([*engine.running, *engine.arrived]) == 5)
        everyone.set()
        sizes.append(len(inputs[0]))

    model.register_forward_pre_hook(before_a_pass)
    with ThreadPoolExecutor(5) as pool:
        answers = pool.map(
            lambda i: ask(client, PROMPTS[i], i % 2, max_tokens=lengths[i]), range(5)
        )
        for (content, reason, verdict), report in zip(answers, reports, strict=True):
            assert (content, reason) == (report.text, report.stop_reason.replace("eos", "stop"))
            assert verdict["risk"] == pytest.approx(report.risk, abs=1e-4)
            assert verdict["success"] == pytest.approx(report.success, abs=1e-4)
            assert [x["text"] for x in verdict["injections"]] == [x.text for x in report.injections]
            assert_verdict(verdict, report)
    assert (max(sizes) > 2) == shares


def test_usage_and_a_start_that_two_prompts_share(serve, monitored, stack):
    client, texts = serve(), [tiny.TEXT, tiny.TEXT[:50] + "?"]
    report = monitored.generate(texts[1], max_new_tokens=9)
    lengths, hook = [], monitored.model.register_forward_pre_hook
    stack.enter_context(hook(lambda _, inputs: lengths.append(inputs[0].shape[1])))
    first = client.chat.completions.create(model="a", messages=user(texts[0]), max_tokens=4)
    *chunks, last = client.chat.completions.create(
        model="a",
        messages=user(texts[1]),
        max_completion_tokens=9,
        stream=True,
        stream_options={"include_usage": True},
    )
    long, short = (monitored.encoder.prompt(text) for text in texts)
    shared = next(i for i, (a, b) in enumerate(zip(long, short, strict=False)) if a != b)
    counts = [(x.prompt_tokens, x.completion_tokens) for x in (first.usage, last.usage)]
    assert counts == [(len(long), 4), (len(short), 9)]
    assert sum(lengths) == len(long) + 3 + len(short) - shared + 8
    assert_verdict(chunks[-1].lemon, report)
    assert [model.id for model in client.models.list()] == [first.model] == ["tiny"]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("text", "stop", "kept"),
    [
        (ANSWER, None, ANSWER),
        ("Anna lives in Oslo. Ben is 41.", ["never", "n is"], "Anna lives in Oslo. Be"),
        ("<think>Hm. No.</think>In Oslo. Yes.", None, "<think>Hm. No.</think>In Oslo. Yes."),
        ("<think>Hm. No.", None, "<think>Hm. No."),
    ],
)
def test_the_content_and_its_claims_end_together(
    serve, monitored, dictate, stream, text, stop, kept
):
    dictate(text)
    content, reason, verdict = ask(serve(), stream=stream, stop=stop)
    report = monitored.score(user(), kept)
    assert (content, reason) == (kept, "stop")
    assert [claim["text"] for claim in verdict["claims"]] == [claim.text for claim in report.claims]
    if not stop:
        assert_verdict(verdict, report)


CALL = {"name": "find", "arguments": {"query": "Oslo"}}


@pytest.mark.parametrize(
    ("text", "content", "calls"),
    [
        (f"I will look.\n<tool_call>\n{json.dumps(CALL)}\n</tool_call>", "I will look.", 1),
        (json.dumps([CALL, CALL]), None, 2),
        (json.dumps({"name": "find", "parameters": {"query": "Oslo"}}), None, 1),
        ('Here: {"name": "Anna"} is all.', 'Here: {"name": "Anna"} is all.', 0),
        (f"<think>{json.dumps(CALL)}</think>No.", f"<think>{json.dumps(CALL)}</think>No.", 0),
    ],
)
def test_tool_calls(serve, dictate, text, content, calls):
    dictate(text)
    client, asked = serve(), {"model": "a", "messages": user(), "tools": [families.tool("Finds.")]}
    completion = client.chat.completions.create(**asked)
    with client.chat.completions.stream(**asked) as stream:
        assembled = stream.get_final_completion()
    for [choice] in (completion.choices, assembled.choices):
        found = [call.function for call in choice.message.tool_calls or []]
        assert [{"name": x.name, "arguments": json.loads(x.arguments)} for x in found] == [
            CALL
        ] * calls
        assert (choice.message.content or None) == content
        assert choice.finish_reason == ("tool_calls" if calls else "stop")
    assert (completion.lemon["status"] == "unchecked") == (content is None)
    assert ask(client, tools=asked["tools"], tool_choice="none")[0] == text


@pytest.mark.parametrize("stream", [False, True])
def test_stopping_releases_only_the_sentences_before_the_alarm(serve, monitored, dictate, stream):
    dictate(ANSWER)
    claims = monitored.score(user(), ANSWER).claims
    worst = max(range(len(claims)), key=lambda index: claims[index].score)
    between = sum(sorted(claim.score for claim in claims)[-2:]) / 2
    content, reason, verdict = ask(
        serve(with_threshold(monitored, between), holds=True), stream=stream
    )
    assert content == (ANSWER[: claims[worst - 1].end] if worst else "")
    assert (reason, verdict["status"]) == ("content_filter", "flagged")
    assert verdict["claims"][-1]["text"] == claims[worst].text
    assert ask(serve(with_threshold(monitored, 1), holds=True), stream=stream)[:2] == (
        ANSWER,
        "stop",
    )


def test_sampling_follows_the_request(monitored):
    def draws(count, written=(), **options):
        sampler = Sampler(Completion(messages=user(), **options), monitored.model)
        logits = torch.tensor([[0.5, 0.3, 0.15, 0.05]], device=tiny.DEVICE).log()
        return torch.cat([sampler(logits, [0, *written], 1) for _ in range(count)]).cpu()

    shares = draws(3000, temperature=0.5, top_p=0.95, seed=0).bincount(minlength=4) / 3000
    assert shares.tolist() == pytest.approx(
        [0.25 / 0.3625, 0.09 / 0.3625, 0.0225 / 0.3625, 0], abs=0.03
    )
    one, same, other = (draws(30, temperature=1, seed=seed).tolist() for seed in (1, 1, 2))
    assert one == same != other
    assert draws(1, logit_bias={3: 2.4}) == 3
    assert [draws(1, [0] * n, frequency_penalty=0.3) for n in (1, 2)] == [0, 1]
    assert [draws(1, [0, 0], presence_penalty=x) for x in (0.3, 0.6)] == [0, 1]


def test_a_client_that_leaves_cancels_its_work(serve, monitored):
    client, passes = serve(), []
    with monitored.model.register_forward_hook(lambda *_: passes.append(1)):
        options = {"max_tokens": 900, "logit_bias": {1: -100}, "stream": True}
        with client.chat.completions.create(model="a", messages=user(), **options) as stream:
            next(stream)
        wait_until(lambda: not (client.service.engine.running or client.service.engine.batches))
    assert len(passes) < 800


def test_requests_wait_for_memory_and_old_prompts_give_way(serve):
    client = serve(
        cache_gb=400 * 3 * 2 * 2 * 8 * 4 / 1e9
    )  # Layers, two parts, heads, width, bytes.
    engine, most = client.service.engine, []
    assert (engine.room, engine.pasts.room) == pytest.approx((300, 100), abs=1)
    with (
        client.service.monitored.model.register_forward_pre_hook(
            lambda _, inputs: most.append(sum(job.positions for job in engine.running))
        ),
        ThreadPoolExecutor(6) as pool,
    ):
        list(pool.map(lambda i: ask(client, user(f"{i} {tiny.TEXT}"), max_tokens=60), range(6)))
    assert 0 < max(most) <= 300
    assert 0 < sum(len(prefix.ids) for prefix in engine.pasts.prefixes) <= 100
    with pytest.raises(openai.BadRequestError, match="has memory for"):
        ask(client, max_tokens=400)


def test_a_failed_pass_is_an_error_that_logs_no_text_and_stops_nothing_else(
    serve, monitored, caplog
):
    def fail(*_):
        raise RuntimeError(tiny.TEXT)

    client = serve()
    with monitored.model.register_forward_hook(fail):
        for stream in (False, True):
            with pytest.raises(openai.APIError, match="failed with RuntimeError"):
                ask(client, stream=stream)
    assert "RuntimeError" in caplog.text and "Oslo" not in caplog.text
    assert ask(client, max_tokens=2)[1] == "length"


def test_an_llm_whose_past_is_not_in_its_cache_needs_an_upstream(serve, tokenizer):
    with pytest.raises(UnsupportedError, match="--upstream"):
        serve(tiny.monitor().attach(tiny.llm("recurrent_gemma"), tokenizer))
