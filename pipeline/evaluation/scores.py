"""The table of a holdout's test scores."""

from typing import Any

import numpy as np
import polars as pl

from lemon.claims.kinds import KINDS
from pipeline.config.progress import progress
from pipeline.corpus.items import NO_KIND, Item
from pipeline.methods.base import Fitted, Whole
from pipeline.objectives import Objective

TOKEN_SCHEMA = pl.Schema(
    [
        *((name, pl.String()) for name in ("id", "source", "task")),
        *((name, pl.Int32()) for name in ("token", "characters")),
        ("label", pl.Int8()),
    ]
)
RESPONSE, REVISED, KIND, EVIDENCE = PARTS = ("/response", "/revised", "/kind", "/evidence")
"""After a method's name: the columns of what it says of whole responses. The last two are 1 where
it is right, and are empty where the dataset does not tell."""


def score_tokens(
    items: list[Item], methods: dict[str, Fitted], objective: Objective
) -> pl.DataFrame:
    """A row per scored node, and a column per method that was fitted."""
    fitted = {name: method.score for name, method in methods.items() if method.score}
    wholes = {name: method.whole for name, method in methods.items() if method.whole}
    names = [*fitted, *(name + part for name in wholes for part in PARTS)]
    schema = pl.Schema([*TOKEN_SCHEMA.items(), *((name, pl.Float32()) for name in names)])
    tables = [schema.to_frame()]
    for item in progress(items, "Scoring", len(items)):
        shown = objective.scored(item)
        columns = {
            **{"id": item.id, "source": item.source, "task": item.task},
            **{"token": np.arange(shown.skipped, len(item.labels)), "characters": shown.widths()},
            **{"label": shown.labels},
            **{name: score(item)[-len(shown.labels) :] for name, score in fitted.items()},
        }
        for name, whole in wholes.items():
            columns |= zip((name + part for part in PARTS), _parts(whole(item), item), strict=True)
        tables.append(pl.DataFrame(columns).cast(schema))
    return pl.concat(tables, rechunk=True)


def response_column(scores: pl.DataFrame, method: str) -> str:
    """The column whose highest value in a response is that response's score."""
    return method + RESPONSE if method + RESPONSE in scores.columns else method


def _parts(whole: Whole, item: Item) -> tuple[Any, ...]:
    kinds = {KINDS[kind] for kind in item.details.kinds or () if kind != NO_KIND}
    kind = float(whole.kind in kinds) if whole.kind and len(kinds) == 1 else None
    evidence = None
    if (gold := item.details.evidence) and whole.evidence is not None:
        evidence = float(any(gold.casefold() in text.casefold() for text in whole.evidence))
    if whole.peak is not None and item.labels[-1] == 1:
        evidence = float(item.labels[whole.peak] == 1)
    return whole.score, whole.revised, kind, evidence
