import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from pipeline.evaluation.averages import with_means
from pipeline.evaluation.bootstrap import resampled_auroc, source_weights
from pipeline.evaluation.cells import holdout_cells
from pipeline.methods.base import Fitted
from pipeline.methods.cutoffs import Cutoffs
from pipeline.reporting.curves import risk
from pipeline.reporting.documents import markdown
from tests.pipeline.project import with_context

CUTOFFS = Cutoffs(token=1.0, response=2.0)


def test_resamples_equal_weighted_auroc_with_ties():
    rng = np.random.default_rng(0)
    labels, scores, source = (
        rng.integers(2, size=300),
        rng.integers(9, size=300),
        rng.integers(20, size=300),
    )
    weights = source_weights(list(map(str, range(20))), 25, seed=0)
    expected = [roc_auc_score(labels, scores, sample_weight=row[source]) for row in weights]
    assert resampled_auroc(labels, scores, source, weights) == pytest.approx(expected)


def scored(seed, one_class=False):
    rng, source = np.random.default_rng(seed), np.arange(600) // 10
    label = np.where((source % 3 == 0) & (rng.random(600) < 0.5), 1, 0)
    label[(source % 2 == 1) & one_class] = 0
    label[::10] = -1
    control = label + rng.normal(size=600)
    columns = {"id": source.astype(str), "source": source.astype(str), "label": label}
    columns["characters"] = rng.integers(1, 9, 600)
    columns |= {"task": np.array(["QA", "Summary"])[source % 2], "text-only": control}
    return pl.DataFrame(columns | {"lemon": control + 0.3 * label})


def cells_of(names=("text-only",), **scores):
    cells = []
    for holdout, table in scores.items():
        statuses = table.select(
            "id", "task", split=pl.lit("test"), status=pl.lit("scored")
        ).unique()
        statuses = pl.concat(
            [
                statuses,
                pl.DataFrame({"id": "x", "task": "QA", "split": "test", "status": "skipped"}),
            ]
        )
        statuses = statuses.with_columns(groups=pl.lit([], pl.List(pl.String)))
        methods = dict.fromkeys(names, Fitted()) | {"lemon": Fitted(None, CUTOFFS, 2.0)}
        cells.append(holdout_cells(holdout, table, statuses, methods, 300, 0))
    return with_context(with_means(pl.concat(cells), []))


def test_means_are_over_cells_and_leads_are_paired():
    tables = {"a": scored(0), "b": scored(1)}
    cells = cells_of(**tables)
    parts = [
        t
        for table in tables.values()
        for t in table.filter(pl.col("label") >= 0).partition_by("task")
    ]
    mean = cells.filter(holdout="mean", task="mean", method="lemon").row(0, named=True)
    expected = 100 * np.mean([roc_auc_score(part["label"], part["lemon"]) for part in parts])
    assert mean["auroc"] == pytest.approx(expected, abs=0.005)
    assert mean["low"] < mean["auroc"] < mean["high"]
    assert (
        0
        < mean["lead_low"]
        < mean["lead_high"]
        < mean["lead_low"] + (mean["high"] - mean["low"]) / 2
    )
    assert (mean["responses"], mean["skipped"]) == (120, 2)


def test_alarms_count_responses():
    table = scored(0).filter(task="QA")
    worst = {name: (max(t["label"]), max(t["lemon"]) > 2) for name, t in table.group_by("id")}
    cell = cells_of(a=table).filter(task="QA", method="lemon").row(0, named=True)
    for column, label in (("false_alarms", 0), ("detected", 1)):
        expected = 100 * np.mean([flagged for wrong, flagged in worst.values() if wrong == label])
        assert cell[column] == pytest.approx(expected, abs=0.005)


def test_a_task_with_one_class_is_empty_with_the_reason():
    cells = cells_of(a=scored(0, one_class=True))
    empty = cells.filter(task="Summary")
    assert empty["auroc"].to_list() == [None, None]
    assert cells.filter(task="mean")["auroc"].equals(cells.filter(task="QA")["auroc"])
    assert "a: no wrong test token." in markdown(cells)
    assert "without 1 of 2 cells" in markdown(cells)


def test_a_single_source_gets_no_interval():
    cell = cells_of(a=scored(0).filter(source="0")).filter(task="QA").row(0, named=True)
    assert cell["auroc"] is not None
    assert (cell["low"], cell["note"]) == (None, "too few test sources for an interval")


def f1(wrong, flagged):
    return 200 * len(wrong & flagged) / (len(wrong) + len(flagged))


def test_f1_counts_characters_and_responses():
    table = scored(0).filter(task="QA")
    tokens = table.filter(pl.col("label") >= 0).to_dicts()
    characters = [
        (i, c, token) for i, token in enumerate(tokens) for c in range(token["characters"])
    ]
    cell = cells_of(a=table).filter(task="QA", method="lemon").row(0, named=True)
    assert cell["span_f1"] == pytest.approx(
        f1(
            {(i, c) for i, c, token in characters if token["label"]},
            {(i, c) for i, c, token in characters if token["lemon"] >= 1},
        ),
        abs=0.005,
    )
    assert cell["response_f1"] == pytest.approx(
        f1({t["id"] for t in tokens if t["label"]}, {t["id"] for t in tokens if t["lemon"] >= 2}),
        abs=0.005,
    )


def test_seeds_are_averaged_and_an_ablation_is_set_against_its_method():
    extra = {"lemon/seed-1": pl.col("text-only"), "lemon-without-attention": -pl.col("lemon")}
    table = scored(0).filter(task="QA").with_columns(**extra)
    tokens = table.filter(pl.col("label") >= 0)
    first, second = (
        100 * roc_auc_score(tokens["label"], tokens[m]) for m in ("lemon", "text-only")
    )
    whole = cells_of(["text-only", *extra], a=table)
    cells = whole.filter(task="QA")
    row = cells.filter(method="lemon").select(
        "auroc", "worst_seed", "best_seed", "seeds", "responses"
    )
    assert row.row(0) == pytest.approx(((first + second) / 2, second, first, 2, 30), abs=0.005)
    gap = cells.filter(method="lemon-without-attention")["gap"].item()
    assert gap == pytest.approx(100 - 2 * first, abs=0.005)
    assert f"| attention | {100 - first:.1f}" in markdown(whole)


def test_a_method_that_was_not_fitted_is_empty_with_the_reason():
    cells = cells_of(["text-only", "lookback-supervised"], a=scored(0))
    assert cells.filter(method="lookback-supervised")["auroc"].is_null().all()
    assert "a, lookback-supervised: too few labels to fit it." in markdown(cells)


def test_risk_is_the_share_of_hallucinated_responses_among_the_lowest_scored():
    labels = [0] * 6 + [1, 0, 1, 1]
    columns = {"id": list("abcdefghij"), "label": labels, "lemon": range(10)}
    curve = risk(pl.DataFrame(columns | {"holdout": "a", "task": "QA"}), ["lemon"])
    points = {round(x, 2): y for _, x, y in curve.iter_rows()}
    assert [points[x] for x in (0.6, 0.7, 0.8, 1)] == pytest.approx([0, 1 / 7, 1 / 8, 3 / 10])
