"""From one holdout's token scores to its cells: one per task and method."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score, roc_curve

from pipeline.bootstrap import resampled_auroc, source_weights
from pipeline.corpus import UNCHECKED
from pipeline.means import CELL_SCHEMA

MIN_SOURCES = 3
"""Of each class. With fewer, resamples hardly differ, and an interval would look tight."""


def holdout_cells(
    holdout: str,
    scores: pl.DataFrame,
    statuses: pl.DataFrame,
    thresholds: Mapping[str, float | None],
    resamples: int,
    seed: int,
) -> pl.DataFrame:
    """`statuses` has a row per test response, and `thresholds` an entry per method."""
    cells = []
    for task in statuses["task"].unique().sort():
        tokens, status = scores.filter(task=task), statuses.filter(task=task)["status"]
        checked = tokens.filter(pl.col("label") != UNCHECKED)
        labels = checked["label"].to_numpy()
        common = {
            "holdout": holdout,
            "task": task,
            "responses": (status == "scored").sum(),
            "skipped": (status == "skipped").sum(),
            "unchecked": (status == "unchecked").sum(),
            "tokens": len(labels),
            "wrong_tokens": int(labels.sum()),
        }
        if len(set(labels)) < 2:
            kind = "scored" if not len(labels) else "faithful" if labels[0] else "wrong"
            cells += [common | {"method": m, "note": f"no {kind} test token"} for m in thresholds]
            continue
        sources, source = np.unique(checked["source"].to_numpy(), return_inverse=True)
        weights = source_weights(sources.tolist(), resamples, seed)
        if min(len(set(source[labels == label])) for label in (0, 1)) < MIN_SOURCES:
            weights[:], common["note"] = 0, "too few test sources for an interval"
        for method, threshold in thresholds.items():
            values = checked[method].to_numpy()
            cell = {
                "method": method,
                "auroc": 100 * roc_auc_score(labels, values),
                "resamples": (100 * resampled_auroc(labels, values, source, weights)).tolist(),
            }
            cells.append(common | cell | _alarms(tokens, method, threshold))
    return pl.DataFrame(cells, CELL_SCHEMA)


def _alarms(tokens: pl.DataFrame, method: str, threshold: float | None) -> dict[str, Any]:
    """The percentages of faithful and of hallucinated responses with a token past the threshold."""
    if threshold is None:
        return {}
    responses = tokens.group_by("id").agg(
        wrong=pl.col("label").max(), flagged=100 * (pl.col(method).max() > threshold)
    )
    return {
        "false_alarms": responses.filter(wrong=0)["flagged"].mean(),
        "detected": responses.filter(wrong=1)["flagged"].mean(),
    }


def roc_curves(scores: pl.DataFrame, methods: list[str]) -> pl.DataFrame:
    """One curve per task and method, on one grid so that curves can be averaged."""
    grid, rows = np.linspace(0, 1, 101), []
    checked = scores.filter(pl.col("label") != UNCHECKED)
    for tokens in checked.partition_by("task"):
        for method in methods if tokens["label"].n_unique() == 2 else []:
            false, true, _ = roc_curve(tokens["label"], tokens[method])
            rows += [
                (method, x, y) for x, y in zip(grid, np.interp(grid, false, true), strict=True)
            ]
    schema = {"method": str, "false_positive_rate": float, "true_positive_rate": float}
    return pl.DataFrame(rows, schema, orient="row")
