"""From one holdout's token scores to its cells: one per task and method."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from pipeline.corpus.items import UNCHECKED
from pipeline.evaluation.averages import CELL_SCHEMA, GROUP
from pipeline.evaluation.bootstrap import resampled_auroc, resampled_mean, source_weights
from pipeline.evaluation.scores import EVIDENCE, KIND, RESPONSE, REVISED, response_column
from pipeline.examples.rows import INNOCENT
from pipeline.methods.base import Fitted

MIN_SOURCES = 3
"""Of each class. With fewer, resamples hardly differ, and an interval would look tight."""

Cell = dict[str, Any]


def holdout_cells(
    holdout: str,
    scores: pl.DataFrame,
    statuses: pl.DataFrame,
    methods: Mapping[str, Fitted],
    resamples: int,
    seed: int,
    rare_cells: bool = True,
) -> pl.DataFrame:
    """`statuses` has the id, task, groups, split and status of each of the holdout's responses.

    A cell with too few sources of a class has no interval. Without `rare_cells`, it is empty.
    """
    cells = []
    for task, own in _parts(statuses):
        tokens = scores.filter(pl.col("id").is_in(own["id"].implode()))
        checked = tokens.filter(pl.col("label") != UNCHECKED)
        labels, status = checked["label"].to_numpy(), own.filter(split="test")["status"]
        common: Cell = {
            "holdout": holdout,
            "task": task,
            "responses": (status == "scored").sum(),
            "wrong_responses": checked.filter(label=1)["id"].n_unique(),
            "skipped": (status == "skipped").sum(),
            "unchecked": (status == "unchecked").sum(),
            "tokens": len(labels),
            "wrong_tokens": int(labels.sum()),
            "training": len(own.filter(split="train", status="scored")),
        }
        rows = [common | {"method": x} | _rates(tokens, x, methods[x].threshold) for x in methods]
        if task == INNOCENT and not labels.any():
            cells += rows
            continue
        if len(labels):
            sources, source = np.unique(checked["source"].to_numpy(), return_inverse=True)
            weights = source_weights(sources.tolist(), resamples, seed)
            shares = (100 * resampled_mean(labels, source, weights)).tolist()
            rows = [row | {"shares": shares} for row in rows]
        if len(set(labels)) < 2:
            kind = "scored" if not len(labels) else "faithful" if labels[0] else "wrong"
            cells += [row | {"note": f"no {kind} test token"} for row in rows]
            continue
        if min(len(set(source[labels == label])) for label in (0, 1)) < MIN_SOURCES:
            if not rare_cells:
                note = f"under {MIN_SOURCES} test sources of one class"
                cells += [common | {"method": x, "shares": shares, "note": note} for x in methods]
                continue
            weights[:] = 0
            rows = [row | {"note": "too few test sources for an interval"} for row in rows]
        # A response is judged on all of its text, as it is for a user.
        wholes = {x: response_column(scores, x) for x in methods if x in scores.columns}
        highest = {x + RESPONSE: pl.col(column).max().over("id") for x, column in wholes.items()}
        checked = tokens.with_columns(**highest).filter(pl.col("label") != UNCHECKED)
        checked = checked.with_columns(source=pl.Series(source))
        for row, (name, method) in zip(rows, methods.items(), strict=True):
            empty = {"note": "too few labels to fit it"}
            cells.append(
                row | (_measures(checked, name, method, weights) if name in wholes else empty)
            )
    return pl.DataFrame(cells, CELL_SCHEMA)


def _parts(statuses: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each task and each group that has test responses, with its responses of every split."""
    tested = statuses.filter(split="test")
    for task in tested["task"].unique().sort():
        yield task, statuses.filter(task=task)
    for group in sorted({name for names in tested["groups"] for name in names}):
        yield GROUP + group, statuses.filter(pl.col("groups").list.contains(group))


def _measures(checked: pl.DataFrame, name: str, method: Fitted, weights: np.ndarray) -> Cell:
    """In percent. A response is as wrong as its worst token."""
    tokens = checked.select(
        "id", "label", "characters", "source", score=name, whole=name + RESPONSE
    )
    responses = tokens.group_by("id", maintain_order=True).max()
    measures = {
        "auroc": roc_auc_score(tokens["label"], tokens["score"]),
        "resamples": _resampled(tokens, "score", weights),
        "average_precision": average_precision_score(tokens["label"], tokens["score"]),
    }
    if name + REVISED in checked.columns and not checked[name + REVISED].has_nulls():
        measures["revised_auroc"] = roc_auc_score(tokens["label"], checked[name + REVISED])
    if responses["label"].n_unique() == 2:
        measures["response_auroc"] = roc_auc_score(responses["label"], responses["whole"])
        measures["response_resamples"] = _resampled(responses, "whole", weights)
    if cutoffs := method.cutoffs:
        flagged = responses["whole"] >= cutoffs.response
        measures["response_f1"] = f1_score(responses["label"], flagged)
        measures["span_f1"] = f1_score(
            tokens["label"], tokens["score"] >= cutoffs.token, sample_weight=tokens["characters"]
        )
    return {key: (100 * np.asarray(value)).tolist() for key, value in measures.items()}


def _resampled(table: pl.DataFrame, score: str, weights: np.ndarray) -> np.ndarray:
    labels, scores, sources = (table[name].to_numpy() for name in ("label", score, "source"))
    return resampled_auroc(labels, scores, sources, weights)


def _rates(tokens: pl.DataFrame, method: str, threshold: float | None) -> Cell:
    """The percentages of responses that are past the threshold, and of right details."""
    if threshold is None:
        return {}
    details = {part[1:]: method + part for part in (KIND, EVIDENCE)}
    details = {key: column for key, column in details.items() if column in tokens.columns}
    responses = tokens.group_by("id").agg(
        wrong=pl.col("label").max(),
        flagged=100 * (pl.col(response_column(tokens, method)).max() > threshold),
        **{key: 100 * pl.col(column).max() for key, column in details.items()},
    )
    return {
        "false_alarms": responses.filter(wrong=0)["flagged"].mean(),
        "detected": responses.filter(wrong=1)["flagged"].mean(),
        **{key: responses[key].mean() for key in details},
    }
