import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from pipeline.bootstrap import resampled_auroc, source_weights
from pipeline.cells import holdout_cells
from pipeline.means import with_means
from pipeline.tables import markdown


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
    columns |= {"task": np.array(["QA", "Summary"])[source % 2], "text-only": control}
    return pl.DataFrame(columns | {"lemon": control + 0.3 * label})


def cells_of(**scores):
    cells = []
    for holdout, table in scores.items():
        statuses = table.select("id", "task", status=pl.lit("scored")).unique()
        statuses = pl.concat(
            [statuses, pl.DataFrame({"id": "x", "task": "QA", "status": "skipped"})]
        )
        cells.append(
            holdout_cells(holdout, table, statuses, {"text-only": None, "lemon": 2.0}, 300, 0)
        )
    return with_means(pl.concat(cells), [])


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
