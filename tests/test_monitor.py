import json

import numpy as np
import pytest
import torch

from lemon import LemonError, Monitor, Report, Span
from lemon.attention.features import BUILT
from lemon.calibration import threshold_for
from lemon.scorer import Scorer
from tests import tiny
from tests.nn.symmetry import random_graph, random_signature


def scorer(monitor, graph):
    return Scorer(monitor, graph.heads.shape[2], lambda: random_signature(graph)[0])


@pytest.mark.parametrize("method", ["lemon-per-head", "lemon-signature-without-layer-path"])
def test_a_saved_monitor_opens_whole_without_touching_the_seed(tmp_path, method):
    monitor = tiny.monitor(method).with_threshold([0.1, 0.2, 0.3], 0.25)
    monitor.save(tmp_path)
    graph, state = random_graph(), torch.get_rng_state()
    loaded = Monitor.load(tmp_path)
    assert torch.equal(torch.get_rng_state(), state)
    assert loaded.calibration == monitor.calibration
    torch.testing.assert_close(*(scorer(m, graph).scores(graph) for m in (loaded, monitor)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 8}, "format version 8"),
        ({"format": "other"}, "its format is 'other'"),
        ({"network": {"width": 32, "features": BUILT.model_dump()}}, "size mismatch"),
    ],
)
def test_a_foreign_monitor_is_refused(tmp_path, change, cause):
    tiny.monitor().save(tmp_path)
    record = tmp_path / "monitor.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | change))
    with pytest.raises(LemonError, match=cause):
        Monitor.load(tmp_path)


def test_a_hub_id_downloads_the_two_files_only(tmp_path, monkeypatch):
    tiny.monitor().save(tmp_path)
    asked = []
    monkeypatch.setattr(
        "lemon.finding.snapshot_download",
        lambda name, allow_patterns: asked.append((name, allow_patterns)) or tmp_path,
    )
    Monitor.load("team/monitor")
    assert asked == [("team/monitor", ["monitor.json", "monitor.safetensors"])]
    with pytest.raises(LemonError, match="'halucination' is not a shipped monitor"):
        Monitor.load("halucination")


@pytest.mark.parametrize(("count", "rate"), [(9, 0.1), (50, 0.1), (200, 0.02)])
def test_new_faithful_responses_raise_alarms_at_the_stated_rate(count, rate):
    # For uniform scores, the chance of passing a threshold is one minus the threshold.
    rng = np.random.default_rng(0)
    actual = np.mean([1 - threshold_for(rng.random(count).tolist(), rate) for _ in range(2000)])
    assert 0.9 * rate < actual < 1.05 * rate


def test_too_few_examples_for_a_rate():
    with pytest.raises(LemonError, match="at least 99 faithful"):
        threshold_for([0.5] * 98, 0.01)


def test_spans_are_runs_of_whole_characters_past_the_threshold():
    pieces = [
        (0, 1, "a", 0.1),
        (1, 1, "", 0.9),
        (1, 2, "東", 0.2),
        (2, 3, "b", 0.6),
        (3, 4, "c", 0.5),
    ]
    report = Report.of([Span(*piece) for piece in pieces], [], 0.9, threshold=0.5)
    assert (report.text, report.score, report.spans) == ("a東bc", 0.9, [Span(1, 3, "東b", 0.9)])


@pytest.mark.parametrize(
    "response", ["", "a", " Dvořák 東京 👩‍👩‍👧 e\u0301\r\n<|im_end|>", "x." * 400]
)
def test_every_token_of_any_response_is_scored(response, tokenizer):
    report = (
        tiny.monitor("lemon-signature")
        .attach(tiny.llm(), tokenizer)
        .score('{"city": "Oslo"}', response)
    )
    expected = tokenizer(response, add_special_tokens=False, split_special_tokens=True)["input_ids"]
    assert report.text == response
    assert len(report.tokens) == len(expected)
    assert all(response[t.start : t.end] == t.text and 0 < t.score < 1 for t in report.tokens)


def test_a_long_response_scores_the_same_in_windows_and_under_autocast():
    monitor, graph = tiny.monitor(), random_graph(tokens=600, layers=2, heads=2)
    expected = monitor.network(graph).detach()
    with torch.autocast("cpu", torch.bfloat16):
        torch.testing.assert_close(
            scorer(monitor, graph).logits(graph), expected, atol=1e-4, rtol=1e-4
        )


def test_zeroed_weights_and_a_missing_entry_are_refused_in_a_sentence(tmp_path):
    tiny.monitor().save(tmp_path)
    record, weights = tmp_path / "monitor.json", tmp_path / "monitor.safetensors"
    entries = json.loads(record.read_text())
    for name in entries:
        record.write_text(json.dumps({key: x for key, x in entries.items() if key != name}))
        with pytest.raises(LemonError, match=f"monitor.json has no entry '{name}'"):
            Monitor.load(tmp_path)
    record.write_text(json.dumps(entries))
    weights.write_bytes(weights.read_bytes()[:-64] + bytes(64))
    with pytest.raises(LemonError, match="does not match the checksum"):
        Monitor.load(tmp_path)


def test_a_folder_named_like_a_shipped_monitor_is_not_passed_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny.monitor().save("hallucination")
    with pytest.raises(LemonError, match=r"Write \./hallucination"):
        Monitor.load("hallucination")
    assert not Monitor.load("./hallucination").trained_on and Monitor.load().trained_on
