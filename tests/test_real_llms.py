"""The shipped monitor on pretrained LLMs, which are downloaded."""

import copy

import pytest
import torch

from lemon import Monitor
from lemon.attention.replay import Exchange, replay
from lemon.finding import SHIPPED
from lemon.llm.loading import load_llm
from tests import tiny

pytestmark = pytest.mark.xdist_group("real")

PASSAGE = (
    "The Harbor Bridge opened in 1932 after eight years of work. It is 503 metres long and "
    "carries 160 trains a day. The city spent 45 million dollars on repairs last year."
)
PROMPT = f"{PASSAGE}\n\nSummarise the passage.\n"


@pytest.fixture(scope="module")
def monitored():
    return Monitor.load().attach(*load_llm("HuggingFaceTB/SmolLM2-135M-Instruct", "cpu"))


def scores(report):
    return [token.score for token in report.tokens]


def test_the_shipped_monitor_is_small_and_calibrated():
    assert sum(file.stat().st_size for file in (SHIPPED / "hallucination").iterdir()) < 1e6
    assert Monitor.load().calibration.false_alarm_rate == 0.05


def test_heads_permuted_in_the_weights_get_the_same_scores():
    model, tokenizer = load_llm("distilbert/distilgpt2", "cpu")
    permuted, generator = copy.deepcopy(model), torch.Generator().manual_seed(0)
    for block in permuted.transformer.h:
        order = torch.arange(768).view(12, 64)[torch.randperm(12, generator=generator)].flatten()
        columns = torch.cat([order, order + 768, order + 2 * 768])  # Queries, keys, values.
        qkv, out = block.attn.c_attn, block.attn.c_proj
        qkv.weight.data, qkv.bias.data = qkv.weight.data[:, columns], qkv.bias.data[columns]
        out.weight.data = out.weight.data[order]

    exchange = Exchange(*tokenizer([PROMPT, "It opened in 1950."])["input_ids"])
    first, second = (next(replay(llm, [exchange])).heads for llm in (model, permuted))
    assert (first - second).abs().max() > 0.5
    first, second = (
        scores(Monitor.load().attach(llm, tokenizer).score(PROMPT, "It opened in 1950."))
        for llm in (model, permuted)
    )
    assert first == pytest.approx(second, abs=1e-5)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_half_precision_is_not_taken_for_a_fault(dtype):
    model, tokenizer = load_llm("distilbert/distilgpt2", "cpu", dtype)
    monitored = tiny.monitor().attach(model, tokenizer)
    reports = monitored.generate(["It opened", "It opened in"], max_new_tokens=2)
    assert [len(report.tokens) for report in reports] == [2, 2]


def test_live_scores_equal_replayed_scores(monitored):
    live = monitored.generate(PROMPT, max_new_tokens=24)
    ids = torch.tensor([monitored.encoder.prompt(PROMPT)])
    plain = monitored.model.generate(ids, max_new_tokens=24)[0, ids.shape[1] :]
    assert live.text == monitored.encoder.tokenizer.decode(plain, skip_special_tokens=True)
    assert scores(live) == pytest.approx(scores(monitored.score(PROMPT, live.text)), abs=1e-3)


@pytest.mark.parametrize(
    ("sentence", "true", "changed"),
    [
        ("The Harbor Bridge opened in {} after eight years of work.", "1932", "1958"),
        ("It is {} metres long and carries 160 trains a day.", "503", "870"),
        ("The city spent {} million dollars on repairs last year.", "45", "72"),
    ],
)
def test_a_changed_number_scores_higher_than_the_true_one(monitored, sentence, true, changed):
    def score(number):
        start, report = sentence.index("{"), monitored.score(PROMPT, sentence.format(number))
        return max(t.score for t in report.tokens if start < t.end <= start + len(number))

    assert score(changed) > score(true)


def test_a_wrong_number_is_flagged_with_its_evidence_and_a_sign_off_is_not(monitored):
    answer = "The bridge is {} metres long. Let me know if you need anything else!"
    right, wrong = monitored.score([PROMPT] * 2, [answer.format(x) for x in (503, 870)])
    assert (right.flagged, wrong.flagged) == (False, True)
    claim, sign_off = wrong.claims
    assert "870" in claim.spans[0].text
    assert claim.evidence == "It is 503 metres long and carries 160 trains a day."
    assert sign_off.score < wrong.threshold
