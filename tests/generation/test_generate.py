import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch
from transformers import GenerationConfig
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

from lemon import ContextError, LemonError, UnsupportedError
from lemon.attention.graph import Graph
from lemon.attention.replay import Exchange, replay
from lemon.scorer import Scorer
from pipeline.inference.extraction import to_arrays
from tests import reference, tiny

PROMPTS = ["Where?", tiny.TEXT, "Ben is 41 years old."]
LONG = {"max_new_tokens": 30, "min_new_tokens": 30}


def attach(architecture="llama", method="lemon-signature", template=None, **changes):
    return tiny.monitor(method).attach(tiny.llm(architecture, **changes), tiny.tokenizer(template))


def scores(report):
    return [token.score for token in report.tokens]


def plain_ids(monitored, prompt, **options):
    """What the LLM writes with no monitor."""
    ids = tiny.batch(monitored.encoder.prompt(prompt))
    output = monitored.model.generate(
        ids, attention_mask=torch.ones_like(ids), pad_token_id=1, **options
    )
    return output[0, ids.shape[1] :].tolist()


def replayed(monitored, prompt, ids):
    return next(replay(monitored.model, [Exchange(monitored.encoder.prompt(prompt), ids)]))


@pytest.mark.parametrize(
    ("architecture", "options"),
    [
        *((name, {}) for name in [*tiny.ARCHITECTURES, "lfm2", "gemma2"]),
        ("llama", {"do_sample": True, "temperature": 1.5, "top_k": 9, "repetition_penalty": 1.7}),
        ("llama", {"use_cache": False}),
        ("llama", {"prefill_chunk_size": 7}),
        ("llama", {"cache_implementation": "static"}),
        ("mistral", {"cache_implementation": "static"}),
    ],
)
@pytest.mark.parametrize(
    ("prompt", "method"),
    [(PROMPTS[0], "lemon"), (PROMPTS[1], "lemon-per-head"), (PROMPTS[1], "lemon-signature")],
    ids=["short", "long", "signed"],
)
def test_live_equals_replay_and_the_tokens_are_unchanged(architecture, options, prompt, method):
    attention = "eager" if architecture == "gemma2" else None
    monitored = attach(architecture, method, attention=attention)
    torch.manual_seed(1)
    ids = plain_ids(monitored, prompt, **LONG, **options)
    torch.manual_seed(1)
    report = monitored.generate(prompt, **LONG, **options)
    assert report.text.rstrip("�") == monitored.encoder.decode(ids).rstrip("�")
    expected = monitored.scorer.scores(replayed(monitored, prompt, ids))[0]
    assert scores(report) == pytest.approx(expected.tolist(), abs=1e-4)
    assert expected.std() > 0.01
    torch.manual_seed(1)
    at_once = monitored.generate(prompt, on_token=id, **LONG, **options)
    assert scores(at_once) == pytest.approx(expected.tolist(), abs=1e-4)


def test_the_live_graph_is_the_stored_one(monkeypatch):
    monitored, nodes, original = attach("mistral", "lemon"), [], Scorer.on_device
    monkeypatch.setattr(Scorer, "on_device", lambda m, g, c: nodes.append(g) or original(m, g, c))
    monitored.generate(tiny.TEXT, **LONG)
    graph = replayed(monitored, tiny.TEXT, plain_ids(monitored, tiny.TEXT, **LONG))
    *arrays, _ = map(torch.from_numpy, to_arrays(graph, []).values())
    stored = Graph(
        *(array[None].to(like.dtype) for array, like in zip(arrays, graph.tensors(), strict=True))
    )
    reference.assert_same_graph(Graph.join(nodes), stored, tolerance=1e-3)


@pytest.mark.parametrize("architecture", ["llama", "mistral"])
def test_scores_that_nothing_waits_for_are_computed_in_blocks(architecture, monkeypatch):
    """In a padded batch, and until a sliding window starts to drop keys."""
    monitored, blocks, original = attach(architecture), [], Scorer.on_device
    monkeypatch.setattr(
        Scorer, "on_device", lambda m, g, c: blocks.append(len(g)) or original(m, g, c)
    )
    options = {"max_new_tokens": 40, "min_new_tokens": 40}
    waited = monitored.generate(["a", "a b"], **options)
    assert blocks == ([1, 32, 7] if architecture == "llama" else [1, 9] + [1] * 30)
    for report, at_once in zip(
        waited, monitored.generate(["a", "a b"], stop_at=1, **options), strict=True
    ):
        assert scores(report) == pytest.approx(scores(at_once), abs=1e-4)


def test_a_monitor_that_reads_some_layers_reads_the_same_ones_live_and_in_replay(tokenizer):
    monitor = replace(tiny.monitor(), max_layers=2)
    monitored = monitor.attach(tiny.llm(num_hidden_layers=5), tokenizer)
    graph = replayed(monitored, tiny.TEXT, plain_ids(monitored, tiny.TEXT, **LONG))
    network = tiny.monitor().network.to(tiny.DEVICE)
    graph = reference.of_response(graph)
    expected = network(graph.map_heads(lambda tensor: tensor[:, :, [1, 3]])).sigmoid()
    torch.testing.assert_close(monitored.scorer.scores(graph), expected)
    assert scores(monitored.generate(tiny.TEXT, **LONG)) == pytest.approx(
        expected[0].tolist(), abs=1e-4
    )


def test_a_score_is_ready_with_its_token_and_costs_no_forward_pass():
    monitored, events = attach(), []
    monitored.model.register_forward_hook(lambda *_: events.append("forward"))
    monitored.generate(tiny.TEXT, on_token=lambda token: events.append("score"), **LONG)
    assert events == ["forward", "score"] * 30


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision(dtype):
    monitored = attach(template=tiny.CHATML)
    monitored.model.to(dtype)
    report = monitored.generate(tiny.TEXT, **LONG)
    expected = monitored.encoder.decode(plain_ids(monitored, tiny.TEXT, **LONG))
    assert report.text.rstrip("�") == expected.rstrip("�")
    assert all(0 < score < 1 for score in scores(report) + scores(monitored.score("a", tiny.TEXT)))


@pytest.mark.parametrize("architecture", ["gpt2", "llama", "mistral"])
def test_a_left_padded_batch_equals_one_at_a_time(architecture):
    monitored = attach(architecture)
    early = plain_ids(monitored, PROMPTS[0], max_new_tokens=4)[-1]
    options = {"max_new_tokens": 20, "eos_token_id": early}
    batch = monitored.generate([*PROMPTS, [{"role": "user", "content": "Hi"}]], **options)
    assert batch[0].stop_reason == "eos"
    for prompt, report in zip(PROMPTS, batch, strict=False):
        alone = monitored.generate(prompt, **options)
        assert (report.text, report.stop_reason) == (alone.text, alone.stop_reason)
        assert scores(report) == pytest.approx(scores(alone), abs=1e-4)


def test_a_row_ended_by_the_callers_criterion_gets_no_padding():
    def halt_first_row(ids, llm_scores):
        return ids.new_tensor([1, 0]).bool()

    first, second = attach().generate(
        PROMPTS[:2], stopping_criteria=[halt_first_row], pad_token_id=9, **LONG
    )
    assert (len(first.tokens), first.stop_reason) == (1, "stopping_criteria")
    assert (len(second.tokens), second.stop_reason) == (30, "length")


def test_stop_strings():
    monitored = attach()
    [token] = monitored.encoder.response(" Anna").ids
    report = monitored.generate("a", stop_strings=["Anna"], sequence_bias=[[[token], 99.0]], **LONG)
    assert (report.text, report.stop_reason) == (" Anna", "stopping_criteria")


def test_stop_at_ends_at_the_first_token_past_it():
    monitored = attach()
    full = scores(monitored.generate(tiny.TEXT, **LONG))
    limit = sum(sorted(full)[-2:]) / 2
    report = monitored.generate(tiny.TEXT, stop_at=limit, **LONG)
    assert scores(report) == pytest.approx(full[: full.index(max(full)) + 1], abs=1e-5)
    assert report.stop_reason == "stop_at"


def dictate(monitored, ids):
    """The tokens streamed when the LLM is made to write `ids`."""
    start = len(monitored.encoder.prompt("a"))
    options = {"prefix_allowed_tokens_fn": lambda _, so_far: [ids[len(so_far) - start]]}
    return list(monitored.stream("a", max_new_tokens=len(ids), **options))


@pytest.mark.parametrize("kind", [tiny.tokenizer, tiny.sentencepiece])
@pytest.mark.parametrize("text", ["Dvořák 東京 👩\r\n", " Oslo a", "\n a"])
def test_streamed_text_has_whole_characters_and_replays_to_the_same_scores(kind, text):
    monitored = tiny.monitor().attach(tiny.llm(), kind())
    tokens = dictate(monitored, monitored.encoder.response(text).ids)
    assert "".join(token.text for token in tokens) == text
    assert all(text[token.start : token.end] == token.text for token in tokens)
    assert [t.score for t in tokens] == pytest.approx(scores(monitored.score("a", text)), abs=1e-4)


def test_bytes_that_make_no_character_do_not_end_a_stream():
    tokenizer = tiny.sentencepiece()
    ids = tokenizer.convert_tokens_to_ids(["a", "<0x0A>", "<0xF0>", "▁a"])
    tokens = dictate(tiny.monitor().attach(tiny.llm(), tokenizer), ids)
    assert [token.text for token in tokens] == ["a", "\n", "", "\ufffd a"]


def test_an_overflow_is_an_error_and_not_a_clean_verdict():
    monitored = attach()
    monitored.model.model.layers[0].mlp.down_proj.weight.data[0, 0] = torch.inf
    with pytest.raises(LemonError, match="overflowed"):
        monitored.generate("a", max_new_tokens=2)
    with pytest.raises(LemonError, match="overflowed"):
        monitored.score("a", "b")


def test_a_generation_config_and_the_llms_defaults_are_honoured():
    monitored = attach()
    defaults = monitored.model.generation_config
    defaults.max_new_tokens, defaults.pad_token_id = 4096, -1
    reports = monitored.generate(PROMPTS, max_time=1e-9)
    assert {(len(r.tokens), r.stop_reason) for r in reports} == {(1, "stopping_criteria")}
    config = GenerationConfig(max_new_tokens=5, min_new_tokens=5)
    assert len(monitored.generate("a", generation_config=config).tokens) == 5


def traces(model):
    hooks = len(model._forward_hooks) + len(model._forward_pre_hooks)
    return hooks, dict(ALL_ATTENTION_FUNCTIONS), model.config.to_dict(), threading.active_count()


def test_an_abandoned_stream_stops_and_leaves_the_model_as_it_was():
    monitored, passes = attach(), []
    monitored.model.model.register_forward_hook(lambda *_: passes.append(1))
    before = traces(monitored.model)
    for _ in monitored.stream("a", **LONG):
        break
    assert (traces(monitored.model), len(passes)) == (before, 1)

    kept = monitored.stream("a", **LONG)
    next(kept)
    assert len(monitored.generate("a", **LONG).tokens) == 30
    kept.close()
    assert (traces(monitored.model), len(passes)) == (before, 32)


def test_an_exception_reaches_the_consumer_and_leaves_the_model_as_it_was():
    monitored = attach()
    before = traces(monitored.model)
    with pytest.raises(ZeroDivisionError):
        list(monitored.stream("a", logits_processor=[lambda ids, logits: 1 / 0], **LONG))
    assert traces(monitored.model) == before


def test_threads_that_share_a_model_get_their_own_scores():
    monitored, step = attach(), threading.Barrier(2, timeout=60)
    expected = [monitored.generate(prompt, **LONG) for prompt in PROMPTS[:2]]

    def in_lockstep(prompt):
        # Both have made their forward pass before either reads its rows.
        return monitored.generate(
            prompt, logits_processor=[lambda _, x: (step.wait(), x)[1]], **LONG
        )

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(in_lockstep, PROMPTS[:2])) == expected


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"num_beams": 2}, "beam search"),
        ({"generation_config": GenerationConfig(num_beams=3)}, "beam search"),
        ({"prompt_lookup_num_tokens": 3}, "prompt_lookup_num_tokens"),
        ({"num_return_sequences": 2, "do_sample": True}, "num_return_sequences"),
        ({"guidance_scale": 1.5}, "guidance_scale"),
        ({"cache_implementation": "paged"}, "paged"),
    ],
)
def test_what_cannot_be_monitored_is_refused_by_name(options, name):
    with pytest.raises(UnsupportedError, match=name):
        attach().generate("a", **options)


def test_other_refusals():
    with pytest.raises(UnsupportedError, match="BloomForCausalLM"):
        attach("bloom").generate("a", max_new_tokens=2)
    with pytest.raises(ContextError, match=r"1026 tokens long.* 1024"):
        attach("gpt2").generate("a", max_new_tokens=1024)
    with pytest.raises(LemonError, match="training mode"):
        tiny.monitor().attach(tiny.llm("gpt2").train(), tiny.tokenizer())
    with pytest.raises(LemonError, match="between 0 and 1"):
        attach().generate("a", stop_at=90)
