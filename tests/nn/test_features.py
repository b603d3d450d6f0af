"""Features are chosen by name, so a new one leaves saved monitors as they are."""

import json
from dataclasses import replace

import pytest
import torch
from huggingface_hub import constants

from lemon import LemonError, Monitor
from lemon.attention.builder import NodeBuilder
from lemon.attention.features import BUILT, Features
from lemon.attention.selection import Selection
from lemon.nn.config import NetworkConfig
from lemon.scorer import Scorer
from lemon.signature.statistics import signature_of
from lemon.trained import build_network
from tests import tiny
from tests.nn.symmetry import random_graph

LATER = Features(
    heads=("sink_squared", *BUILT.heads),
    tokens=("surprise", *BUILT.tokens),
    statistics=("mean", "spread", "surprise", *BUILT.statistics[2:]),
)


def add_features(monkeypatch, cache):
    """Become a release with three more features, each placed where it moves the others."""
    build = NodeBuilder.build

    def extended(*arguments):
        graph = build(*arguments)
        heads = torch.cat([graph.heads[..., 2:3] ** 2, graph.heads], dim=-1)
        tokens = torch.cat([1 - graph.tokens[..., :1].exp(), graph.tokens], dim=-1)
        return replace(graph, heads=heads, tokens=tokens)

    monkeypatch.setattr(NodeBuilder, "build", extended)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(cache))
    for axis, names in LATER:
        monkeypatch.setitem(vars(BUILT), axis, names)


def untrained(**config):
    torch.manual_seed(0)
    return Monitor(build_network(NetworkConfig(**config)).eval())


def scores(folder):
    monitored = Monitor.load(folder).attach(tiny.llm(), tiny.tokenizer())
    reports = monitored.score(tiny.TEXT, "Oslo."), monitored.generate("Anna", max_new_tokens=4)
    return [token.score for report in reports for token in report.tokens]


@pytest.mark.parametrize("signatures", [True, False])
def test_a_new_feature_leaves_a_saved_monitor_as_it_is(signatures, tmp_path, monkeypatch):
    untrained(signatures=signatures).save(tmp_path / "old")
    untrained(signatures=signatures, features=LATER).save(tmp_path / "new")
    before = scores(tmp_path / "old")
    with pytest.raises(LemonError, match="'sink_squared' is needed, but this release"):
        scores(tmp_path / "new")

    add_features(monkeypatch, tmp_path)
    assert scores(tmp_path / "old") == pytest.approx(before, abs=1e-6)
    assert len(scores(tmp_path / "new")) == len(before)


@pytest.mark.parametrize("signatures", [True, False])
def test_a_network_reads_only_the_features_that_it_names(signatures):
    features = Features(
        heads=("peak", "self"),
        tokens=("bigram", "entropy"),
        statistics=("mean", "spread", "bigram"),
    )
    monitor, graph = untrained(signatures=signatures, features=features), random_graph()
    own = replace(graph, heads=graph.heads[..., [7, 0]], tokens=graph.tokens[..., [5, 1]])
    chosen = Scorer(monitor, 5, lambda: signature_of([graph]))
    given = Scorer(monitor, 5, lambda: signature_of([own], features), features)
    torch.testing.assert_close(chosen.scores(graph), given.scores(own))


def test_equal_lists_leave_the_graph_untouched():
    graph = random_graph()
    assert Selection(Features(), Features(), "").graph(graph) is graph


def test_a_monitor_that_lost_its_names_is_refused(tmp_path):
    untrained().save(tmp_path)
    record = json.loads((tmp_path / "monitor.json").read_text())
    del record["network"]["features"]["tokens"]
    (tmp_path / "monitor.json").write_text(json.dumps(record))
    with pytest.raises(LemonError, match="no entry 'tokens'"):
        Monitor.load(tmp_path)
