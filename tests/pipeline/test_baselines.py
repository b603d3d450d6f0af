from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import torch
from sklearn.metrics import roc_auc_score

from lemon.attention.levels import head_levels
from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.corpus.items import Corpus
from pipeline.examples.rows import read_responses
from pipeline.methods.baselines import aligned, features, linear
from pipeline.methods.charm import Charm
from pipeline.methods.cutoffs import Cutoffs
from pipeline.stages import align, check, evaluate, extract, fit_baselines, generate, report, train
from tests import tiny
from tests.nn.symmetry import random_graph
from tests.pipeline.project import BASELINES, flip_labels


def fitted():
    fit_baselines.run(Settings.load(), "ragtruth", "one")
    files = layout.baselines("ragtruth", "one").glob("*/linear.json")
    return {file.parent.name: file.read_text() for file in files}


def test_only_the_ceiling_sees_the_holdouts_labels_and_none_sees_a_test_label(here):
    clean = fitted()
    assert set(clean) == set(BASELINES) - {"attn-sys"}
    flip_labels("one", "test")
    flip_labels("two", "test")
    assert fitted() == clean
    flip_labels("one", "train", "validation")
    assert [name for name, new in fitted().items() if new != clean[name]] == ["lookback-supervised"]


def test_a_holdout_without_labels_of_its_own_only_lacks_the_ceiling(here):
    path = layout.labels("ragtruth", "one")
    pl.read_parquet(path).with_columns(pl.col("labels") * 0).write_parquet(path)
    assert set(BASELINES) - set(fitted()) == {"attn-sys", "lookback-supervised"}


def test_lookback_ratios_are_those_of_the_attention_maps(here):
    llm = Settings.load().llm("two").load("cpu")
    llm.model.set_attn_implementation("eager")
    item = Corpus("ragtruth", "two").split("train")[0]
    [response] = (r for r in read_responses(layout.responses("ragtruth", "two")) if r.id == item.id)
    prompt, ids = llm.encoder.prompt(response.prompt), llm.encoder.response(response.text).ids
    maps = torch.cat(llm.model(torch.tensor([prompt + ids]), output_attentions=True).attentions)
    for token, found in enumerate(features.lookback(item)[1:], start=1):
        row = maps[:, :, len(prompt) + token - 1].detach()
        old, new = row[..., : len(prompt)].mean(-1), row[..., len(prompt) :][..., :token].mean(-1)
        assert found == pytest.approx((old / (old + new)).numpy(), abs=0.02)


def test_alignment_undoes_a_permutation_of_the_heads(here):
    model = tiny.llm("llama", 1)  # The weights of `two`.
    for layer in model.model.layers:  # Swap the two key heads, each with its query heads.
        attention = layer.self_attn
        for projection in (attention.q_proj, attention.k_proj, attention.v_proj):
            projection.weight.data = projection.weight.data.roll(len(projection.weight) // 2, 0)
        attention.o_proj.weight.data = attention.o_proj.weight.data.roll(16, 1)
    model.save_pretrained(here / "weights/one")
    for stage in (generate, extract, align):
        stage.run(Settings.load(), "ragtruth", "one")

    teacher = Corpus("ragtruth", "two")
    probe = linear.fit(
        features.lookback, teacher.split("train"), teacher.split("validation"), linear.Search()
    )
    own, moved = (Corpus("ragtruth", llm).split("test")[1] for llm in ("two", "one"))
    expected, ratios = probe.score(features.lookback(own)), features.lookback(moved)
    assert aligned.fit("ragtruth", ["two"], "one").score(ratios) == pytest.approx(
        expected, abs=0.02
    )
    assert probe.score(ratios) != pytest.approx(expected, abs=0.1)


def made_up(shape, seed):
    """Responses whose second half is wrong in every other one, which one noisy cell shows."""
    rng, items = np.random.default_rng(seed), []
    for index in range(30):
        labels = np.repeat([0, index % 2], 100)
        grid = rng.normal(size=(200, *shape)).astype(np.float32)
        grid[:, 1, 2] += labels
        items.append(
            SimpleNamespace(store=shape, labels=labels, grid=grid, widths=lambda: np.ones(200))
        )
    return items


def test_a_probe_finds_its_cell_and_window_across_grids_of_any_shape():
    train, validation = (made_up((2, 5), seed) + made_up((4, 3), seed) for seed in (0, 1))
    probe = linear.fit(lambda item: item.grid, train, validation, linear.Search())
    assert (np.shape(probe.weights), np.argmax(np.abs(probe.weights))) == ((4, 5), 1 * 5 + 2)
    assert probe.window > 1
    test = made_up((6, 4), 2)
    scores = np.concatenate([probe.score(item.grid) for item in test])
    assert roc_auc_score(np.concatenate([item.labels for item in test]), scores) > 0.95


def test_a_window_is_the_mean_of_the_latest_tokens():
    scores = linear.Linear(window=2).score(np.array([2.0, 4, 8, 0])[:, None, None])
    assert scores.tolist() == [2, 3, 6, 4]


def test_cutoffs_give_the_best_f1():
    labels, scores = (
        np.array([[0, 0, -1], [0, 1, 1]]),
        np.array([[0.1, 0.5, 0.56], [0.6, 0.4, 0.8]]),
    )
    items = [SimpleNamespace(labels=row, widths=lambda: np.array([9, 1, 1])) for row in labels]
    assert Cutoffs.fit(items, scores).model_dump() == pytest.approx(
        {"token": 0.7, "response": 0.68}
    )


@pytest.mark.parametrize("grid", [(5, 4), (7, 6), (3, 2)])
def test_charm_equals_message_passing_over_padded_dense_edges(grid):
    graph, network = random_graph(), Charm(*grid)
    layers, heads = min(5, grid[0]), min(4, grid[1])
    nodes, edges = torch.zeros(2, 9, *grid, 9), torch.zeros(2, 9, 9, *grid)
    nodes[:, :, :layers, :heads] = head_levels(graph)[:, :, :layers, :heads]
    for b, t, layer, head, slot in graph.edge_weight[:, :, :layers, :heads].nonzero().tolist():
        where = (b, t, layer, head, slot)
        edges[b, t, t - graph.edge_lag[where], layer, head] += graph.edge_weight[where]
    linked = edges.flatten(3).any(-1, keepdim=True)
    h = network.scale * nodes.flatten(2) @ network.nodes.flatten(0, 2)
    edges = edges.flatten(3) @ network.edges.flatten(0, 1)
    for message, update in zip(network.messages, network.updates, strict=True):
        messages = message(torch.cat([h[:, None].expand_as(edges), edges], -1)) * linked
        h = h + update(torch.cat([h, messages.sum(2) / linked.sum(2).clamp(min=1)], -1))
    torch.testing.assert_close(network(graph), network.head(h)[..., 0])


def test_the_shipped_monitor_alone_is_tested_as_it_would_be_as_a_baseline(here):
    def cells(**methods):
        check.run(settings := Settings.load(holdout="one", release=[], labelled=[], **methods))
        fit_baselines.run(settings, "ragtruth", "one")
        train.run(settings, "ragtruth", "one", settings.monitors[0])
        evaluate.run(settings, "ragtruth", "one")
        report.run(settings, "ragtruth")
        return pl.read_csv(layout.report("ragtruth") / "cells.csv").select("method", "auroc")

    beside = cells(monitors=["lemon-signature"], baselines=["shipped", "prob"])
    alone = cells(monitors=["shipped"], baselines=["prob"])
    assert set(alone["method"]) == {"shipped", "prob"}
    assert alone.filter(method="shipped").equals(beside.filter(method="shipped"))
    assert alone["auroc"].count()
