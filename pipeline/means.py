"""Means of cells over tasks and holdouts, and the intervals of all cells."""

import numpy as np
import polars as pl

MEAN = "mean"
CONTROL = "text-only"

_KEYS = ("holdout", "task", "method")
_COUNTS = ("responses", "skipped", "unchecked", "tokens", "wrong_tokens")
_RATES = ("false_alarms", "detected")
CELL_SCHEMA = pl.Schema(
    [
        *((name, pl.String()) for name in _KEYS),
        *((name, pl.Float64()) for name in ("auroc", *_RATES)),
        *((name, pl.Int64()) for name in _COUNTS),
        ("note", pl.String()),
        ("resamples", pl.List(pl.Float64)),
    ]
)


def with_means(cells: pl.DataFrame, headline: list[str]) -> pl.DataFrame:
    """The rows of cells.csv. Every (holdout, task) cell weighs the same in a mean."""
    tasks, holdouts = (
        cells[key].unique(maintain_order=True).to_list() for key in ("task", "holdout")
    )
    task_groups = {MEAN: tasks}
    if len(headline) > 1 and set(headline) < set(tasks):
        task_groups["+".join(headline)] = headline
    task_groups |= {task: [task] for task in tasks}
    holdout_groups = {name: [name] for name in holdouts} | (
        {MEAN: holdouts} if holdouts[1:] else {}
    )

    rows = []
    for task, some_tasks in task_groups.items():
        for holdout, some_holdouts in holdout_groups.items():
            group = cells.filter(
                pl.col("task").is_in(some_tasks), pl.col("holdout").is_in(some_holdouts)
            )
            control = group.filter(method=CONTROL)
            for (method,), members in group.group_by("method", maintain_order=True):
                rows.append(
                    {"holdout": holdout, "task": task, "method": method, **_mean(members, control)}
                )
    numbers = ("auroc", "low", "high", "lead", "lead_low", "lead_high", *_RATES)
    schema = dict.fromkeys(_KEYS, str) | dict.fromkeys(numbers, float) | dict.fromkeys(_COUNTS, int)
    return pl.DataFrame(rows, schema | {"note": str}).with_columns(pl.col(numbers).round(2))


def _mean(cells: pl.DataFrame, control: pl.DataFrame) -> dict:
    filled, control = cells.drop_nulls("auroc"), control.drop_nulls("auroc")
    row = {name: cells[name].sum() for name in _COUNTS} | {
        name: cells[name].mean() for name in _RATES
    }
    if filled.is_empty():
        return row | {"note": cells["note"][0]}
    row["note"] = cells["note"].drop_nulls().first()
    if empty := len(cells) - len(filled):
        row["note"] = f"without {empty} of {len(cells)} cells, which are empty"
    point, draws = _estimates(filled)
    row |= dict(zip(("auroc", "low", "high"), (point, *_interval(draws)), strict=True))
    if len(control):
        base, base_draws = _estimates(control)
        lead = (point - base, *_interval(draws - base_draws))
        row |= dict(zip(("lead", "lead_low", "lead_high"), lead, strict=True))
    return row


def _estimates(cells: pl.DataFrame) -> tuple[float, np.ndarray]:
    return cells["auroc"].to_numpy().mean(), np.mean(cells["resamples"].to_list(), axis=0)


def _interval(draws: np.ndarray) -> list[float | None]:
    """The central 95% of the resamples that have both classes."""
    draws = draws[~np.isnan(draws)]
    return np.percentile(draws, [2.5, 97.5]).tolist() if len(draws) else [None, None]
