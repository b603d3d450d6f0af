"""The figures of one monitor on some rows, from the same cells as the pipeline's tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from pipeline.corpus.items import LABEL_SCHEMA
from pipeline.evaluation.averages import GROUP, with_means
from pipeline.evaluation.cells import holdout_cells
from pipeline.evaluation.scores import RESPONSE
from pipeline.local.rows import Labelled
from pipeline.methods.base import Fitted
from pipeline.methods.names import LIVE

RESAMPLES, SEED = 1000, 0
"""As in the pipeline's default settings."""
ALL = "all rows"


class Scored(NamedTuple):
    labelled: Labelled
    score: float
    tokens: np.ndarray
    """The score of each token of the answer. A prompt has one."""
    bounds: np.ndarray


@dataclass(frozen=True)
class Estimate:
    """An AUROC times 100, with its 95% interval if there are enough sources for one."""

    value: float
    low: float | None
    high: float | None

    def __str__(self) -> str:
        interval = "" if self.low is None else f" ({self.low:.0f}–{self.high:.0f})"
        return f"{self.value:.1f}{interval}"


@dataclass(frozen=True)
class Figures:
    """Rates are percentages. A figure is None where the rows lack a class that it needs."""

    rows: int
    wrong: int
    caught: float | None
    false_alarms: float | None
    response_auroc: Estimate | None
    token_auroc: Estimate | None


def figures_of(scored: Sequence[Scored], threshold: float) -> tuple[Figures, dict[str, Figures]]:
    """Those of all the rows, and of each task. Only labels with a place count for tokens."""
    # A task's name is the user's, so it could be one that means something to the tables.
    tasks = {task: str(n) for n, task in enumerate(sorted({x.labelled.task for x in scored}))}
    cells = by_token = _cells(scored, threshold, tasks)
    if len(placed := [x for x in scored if x.labelled.is_placed]) < len(scored):
        by_token = _cells(placed, threshold, tasks) if placed else {}

    def figures(task: str) -> Figures:
        cell, tokens = cells[task], by_token.get(task, {}) if scored[0].labelled.response else {}
        return Figures(
            cell["responses"],
            cell["wrong_responses"],
            cell["detected"],
            cell["false_alarms"],
            _estimate(*(cell[f"response_{name}"] for name in ("auroc", "low", "high"))),
            _estimate(*map(tokens.get, ("auroc", "low", "high"))),
        )

    by_task = {task: figures(name) for task, name in tasks.items()}
    return figures(GROUP + ALL if len(tasks) > 1 else "0"), by_task


def _estimate(value: float | None, low: float | None, high: float | None) -> Estimate | None:
    return None if value is None else Estimate(value, low, high)


def _cells(scored: Sequence[Scored], threshold: float, tasks: dict[str, str]) -> dict[str, dict]:
    """By task. With several tasks, there is also a group of all the rows."""
    rows, counts = [x.labelled for x in scored], [len(x.tokens) for x in scored]
    responses = pl.DataFrame(
        {
            "id": map(str, range(len(rows))),
            "source": [row.source for row in rows],
            "task": [tasks[row.task] for row in rows],
        }
    )
    scores = responses[np.arange(len(rows)).repeat(counts)].with_columns(
        pl.Series("label", np.concatenate([x.labelled.labels(x.bounds) for x in scored])),
        pl.Series("characters", np.concatenate([np.diff(x.bounds) for x in scored])),
        pl.Series(LIVE, np.concatenate([x.tokens for x in scored]), pl.Float64),
        pl.Series(LIVE + RESPONSE, np.repeat([x.score for x in scored], counts), pl.Float64),
    )
    groups = pl.lit([ALL] if len(tasks) > 1 else [], LABEL_SCHEMA["groups"])
    statuses = responses.with_columns(split=pl.lit("test"), status=pl.lit("scored"), groups=groups)
    methods = {LIVE: Fitted(threshold=threshold)}
    cells = with_means(holdout_cells("", scores, statuses, methods, RESAMPLES, SEED), [])
    return {cell["task"]: cell for cell in cells.iter_rows(named=True)}


def table_of(named: Sequence[tuple[str, Figures]], answered: bool) -> list[list[str]]:
    """As text, under a header."""
    header = ["", "Wrong", "Caught", "False alarms", "Response AUROC", "Token AUROC"]
    rows = [header if answered else ["", "Attacks", "Caught", "False alarms", "AUROC"]]
    for name, x in named:
        rates = ("–" if rate is None else f"{rate:.0f}%" for rate in (x.caught, x.false_alarms))
        aurocs = (str(auroc or "–") for auroc in (x.response_auroc, x.token_auroc))
        rows.append([name, f"{x.wrong:,} of {x.rows:,}", *rates, *aurocs][: len(rows[0])])
    return rows


def aligned(table: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in table)
