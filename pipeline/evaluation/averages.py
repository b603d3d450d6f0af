"""Means of cells over seeds, tasks and holdouts, and the intervals of all cells."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from pipeline.examples.rows import INNOCENT
from pipeline.methods.names import CEILING, CONTROL, SEED, parse

MEAN = "mean"
GROUP = "pooled: "
"""Before the name of a group of responses, in the place of a task."""

_KEYS = ("holdout", "task", "method")
_COUNTS = (
    *("responses", "wrong_responses", "skipped", "unchecked"),
    *("tokens", "wrong_tokens", "training"),
)
_RATES = (
    *("false_alarms", "detected"),
    *("average_precision", "response_auroc", "response_f1", "span_f1"),
    *("revised_auroc", "kind", "evidence"),
)
CELL_SCHEMA = pl.Schema(
    [
        *((name, pl.String()) for name in _KEYS),
        *((name, pl.Float64()) for name in ("auroc", *_RATES)),
        *((name, pl.Int64()) for name in _COUNTS),
        ("note", pl.String()),
        *((name, pl.List(pl.Float64)) for name in ("resamples", "response_resamples", "shares")),
    ]
)
_ESTIMATE = ("auroc", "low", "high")
_LEAD = ("lead", "lead_low", "lead_high")
_GAP = ("gap", "gap_low", "gap_high")
_SHARE = ("positive", "positive_low", "positive_high")
_RESPONSE = ("response_low", "response_high")
_NUMBERS = (*_ESTIMATE, *_LEAD, *_GAP, "worst_seed", "best_seed", *_RATES, *_RESPONSE, *_SHARE)
ROW_SCHEMA: dict[str, type] = {
    **dict.fromkeys(_KEYS, str),
    **dict.fromkeys(_NUMBERS, float),
    **dict.fromkeys(("seeds", *_COUNTS), int),
    "note": str,
}


def with_means(cells: pl.DataFrame, headline: list[str]) -> pl.DataFrame:
    """The rows of cells.csv. Every (holdout, task) cell weighs the same in a mean."""
    names = pl.col("method").str.split_exact(SEED, 1).struct.rename_fields(["method", "seed"])
    cells = cells.with_columns(names.struct.unnest())
    rows = []
    for holdout, task, group in _groups(cells, headline):
        methods = {key[0]: some for key, some in group.group_by("method", maintain_order=True)}
        for method, members in methods.items():
            row = {"holdout": holdout, "task": task, "method": method, **_mean(members)}
            base, without = parse(str(method))
            for columns, other in ((_LEAD, CONTROL), (_GAP, base if without else CEILING)):
                if other in methods:
                    row |= zip(columns, _difference(members, methods[other]), strict=False)
            rows.append(row)
    return pl.DataFrame(rows, ROW_SCHEMA).with_columns(pl.col(_NUMBERS).round(2))


def _groups(cells: pl.DataFrame, headline: list[str]) -> Iterator[tuple[str, str, pl.DataFrame]]:
    tasks, holdouts = (
        cells[key].unique(maintain_order=True).to_list() for key in ("task", "holdout")
    )
    innocent = cells.filter(task=INNOCENT)["wrong_tokens"].max() == 0
    apart = [task for task in tasks if task.startswith(GROUP) or (innocent and task == INNOCENT)]
    task_groups = {MEAN: [task for task in tasks if task not in apart]}
    if len(headline) > 1 and set(headline) < set(tasks):
        task_groups["+".join(headline)] = headline
    task_groups |= {task: [task] for task in tasks}
    holdout_groups = {name: [name] for name in holdouts} | (
        {MEAN: holdouts} if holdouts[1:] else {}
    )
    for task, some_tasks in task_groups.items():
        for holdout, some_holdouts in holdout_groups.items():
            inside = pl.col("task").is_in(some_tasks) & pl.col("holdout").is_in(some_holdouts)
            yield holdout, task, cells.filter(inside)


def _mean(cells: pl.DataFrame) -> dict[str, Any]:
    once, filled = cells.filter(pl.col("seed").is_null()), cells.drop_nulls("auroc")
    row: dict[str, Any] = {name: once[name].sum() for name in _COUNTS}
    row |= {name: cells[name].mean() for name in _RATES}
    row |= {"seeds": len(cells) // len(once), "note": cells["note"].drop_nulls().first()}
    if len(counted := once.drop_nulls("shares")):
        share = (100 * counted["wrong_tokens"] / counted["tokens"]).mean()
        row |= zip(_SHARE, (share, *_interval(_draws(counted["shares"]))), strict=True)
    if filled.is_empty():
        return row
    if empty := once["auroc"].null_count():
        row["note"] = f"without {empty} of {len(once)} cells, which are empty"
    if row["seeds"] > 1:
        by_seed = filled.group_by("seed").agg(pl.col("auroc").mean())["auroc"]
        row |= {"worst_seed": by_seed.min(), "best_seed": by_seed.max()}
    if len(wholes := filled["response_resamples"].drop_nulls()):
        row |= zip(_RESPONSE, _interval(_draws(wholes)), strict=True)
    point, draws = _estimates(filled)
    return row | dict(zip(_ESTIMATE, (point, *_interval(draws)), strict=True))


def _difference(cells: pl.DataFrame, others: pl.DataFrame) -> list[float | None]:
    """With its paired interval, over the cells that both fill, and no other seeds of `others`."""
    cells, others = cells.drop_nulls("auroc"), others.drop_nulls("auroc")
    cells = cells.join(others, on=["holdout", "task"], how="semi", maintain_order="left")
    if cells.is_empty():
        return []
    keys = ["holdout", "task", "seed"]
    others = others.join(cells, on=keys, how="semi", nulls_equal=True, maintain_order="left")
    (point, draws), (base, base_draws) = _estimates(cells), _estimates(others)
    return [point - base, *_interval(draws - base_draws)]


def _estimates(cells: pl.DataFrame) -> tuple[float, np.ndarray]:
    return cells["auroc"].to_numpy().mean(), _draws(cells["resamples"])


def _draws(resamples: pl.Series) -> np.ndarray:
    """The mean over cells, for each resample."""
    return resamples.list.to_array(len(resamples[0])).to_numpy().mean(0)


def _interval(draws: np.ndarray) -> list[float | None]:
    """The central 95% of the resamples that have both classes."""
    draws = draws[~np.isnan(draws)]
    return np.percentile(draws, [2.5, 97.5]).tolist() if len(draws) else [None, None]
