"""Code that `generate` calls may run the same LLM."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from lemon.attention.replay import IncrementalReplayer
from tests import tiny

CALLBACKS = {
    "logits_processor": lambda run: [lambda ids, logits: (run(), logits)[1]],
    "stopping_criteria": lambda run: [lambda ids, _: (run(), torch.zeros(len(ids)).bool())[1]],
    "prefix_allowed_tokens_fn": lambda run: lambda *_: (run(), list(range(3, 200)))[1],
    "streamer": lambda run: SimpleNamespace(put=lambda ids: run(), end=run),
    "on_token": lambda run: lambda token: run(),
}


def attach(architecture, tokenizer):
    guard = replace(tiny.monitor(), objective="jailbreak")
    return tiny.monitor().attach(tiny.llm(architecture), tokenizer, guard)


def generate(monitored, callback, run, **options):
    torch.manual_seed(0)
    options |= {callback: CALLBACKS[callback](run), "max_new_tokens": 6, "min_new_tokens": 6}
    return monitored.generate(tiny.TEXT, decline_at=1, **options)


@pytest.mark.parametrize(
    ("callback", "options"),
    [
        *((name, {}) for name in CALLBACKS),
        ("logits_processor", {"prefill_chunk_size": 7}),
        *((name, {"candidates": 2}) for name in CALLBACKS if name != "streamer"),
    ],
)
def test_a_callback_that_runs_the_llm_changes_nothing(callback, options, tokenizer):
    monitored = attach("llama", tokenizer)
    expected = generate(monitored, callback, lambda: None, **options)
    assert len(expected.tokens) == 6
    for run in (
        lambda: monitored.model(tiny.batch(tiny.ids(5))),
        lambda: monitored.score("Who?", " Ben."),
        lambda: monitored.generate("Who?", max_new_tokens=2, decline_at=1),
    ):
        assert generate(monitored, callback, run, **options) == expected


@pytest.mark.parametrize("architecture", ["mistral", "jamba", "recurrent_gemma"])
def test_a_replay_and_a_generation_that_take_turns_leave_each_other_alone(architecture, tokenizer):
    monitored, between = attach(architecture, tokenizer), []
    replayer, alone = (IncrementalReplayer(monitored.model, tiny.ids(9)) for _ in range(2))
    report = generate(monitored, "on_token", lambda: between.append(replayer.extend([5])))
    assert report == generate(monitored, "on_token", lambda: None)
    assert [graph.heads.equal(alone.extend([5]).heads) for graph in between] == [True] * 6


def test_a_streamer_gets_what_the_llm_itself_would_give_it(tokenizer):
    monitored, ours, theirs = attach("llama", tokenizer), [], []

    def options(seen):
        put, end = lambda ids: seen.append(ids.tolist()), lambda: seen.append("end")
        return {"streamer": SimpleNamespace(put=put, end=end), "max_new_tokens": 4}

    monitored.generate(tiny.TEXT, decline_at=1, **options(ours))
    monitored.model.generate(tiny.batch(monitored.encoder.prompt(tiny.TEXT)), **options(theirs))
    assert ours == theirs
    assert len(ours) == 6
