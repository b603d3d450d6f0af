"""Curves of token scores. Each is a table with the columns method, x and y."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_curve

from pipeline.evaluation.scores import response_column

_SCHEMA = {"method": str, "x": float, "y": float}
CALIBRATION_BINS = 20
MIN_PER_BIN = 40


def roc(scores: pl.DataFrame, methods: list[str]) -> pl.DataFrame:
    """The share of wrong tokens flagged, against that of faithful ones."""
    grid = np.linspace(0, 1, 101)

    def curve(tokens: pl.DataFrame, method: str) -> np.ndarray:
        return np.interp(grid, *roc_curve(tokens["label"], tokens[method])[:2])

    return _mean_curves(_cells(scores), methods, grid, curve)


def risk(scores: pl.DataFrame, methods: list[str]) -> pl.DataFrame:
    """The share of hallucinated responses among those kept, against the share that is kept."""
    grid = np.linspace(0.1, 1, 46)

    def curve(responses: pl.DataFrame, method: str) -> np.ndarray:
        wrong = (
            responses.sort(response_column(responses, method), "id")["label"].cum_sum().to_numpy()
        )
        kept = np.ceil(grid * len(responses) - 1e-9).astype(int)
        return wrong[kept - 1] / kept

    return _mean_curves(
        (cell.group_by("id").max() for cell in _cells(scores)), methods, grid, curve
    )


def calibration(scores: pl.DataFrame, methods: list[str]) -> pl.DataFrame:
    """The share of wrong tokens, against their mean score, in bins of equal size."""
    rows, bins = [], max(1, min(CALIBRATION_BINS, len(scores) // MIN_PER_BIN))
    for method in methods if scores["label"].n_unique() == 2 else []:
        wrong, predicted = calibration_curve(
            scores["label"], scores[method], n_bins=bins, strategy="quantile"
        )
        rows += [(method, x, y) for x, y in zip(predicted, wrong, strict=True)]
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def _cells(scores: pl.DataFrame) -> Iterator[pl.DataFrame]:
    parts = scores.partition_by("holdout", "task")
    return (part for part in parts if part["label"].n_unique() == 2)


def _mean_curves(
    cells: Iterator[pl.DataFrame],
    methods: list[str],
    grid: np.ndarray,
    curve: Callable[[pl.DataFrame, str], np.ndarray],
) -> pl.DataFrame:
    """Every (holdout, task) weighs the same, as in the tables."""
    rows = [
        (method, x, y)
        for cell in cells
        for method in methods
        if not cell[method].has_nulls()
        for x, y in zip(grid, curve(cell, method), strict=True)
    ]
    points = pl.DataFrame(rows, _SCHEMA, orient="row")
    return points.group_by("method", "x", maintain_order=True).mean()
