"""Score the holdout's test responses with every method, and compute its cells."""

import numpy as np
import polars as pl

from lemon.errors import LemonError
from pipeline import layout
from pipeline.cells import holdout_cells
from pipeline.corpus import Corpus, Item
from pipeline.entrants import Entrant, entrants
from pipeline.progress import progress
from pipeline.settings import Settings

TOKEN_SCHEMA = pl.Schema(
    [
        *((name, pl.String()) for name in ("id", "source", "task")),
        *((name, pl.Int32()) for name in ("token", "characters")),
        ("label", pl.Int8()),
    ]
)


def run(settings: Settings, dataset: str, holdout: str) -> None:
    corpus = Corpus(dataset, holdout)
    if corpus.labels.filter(split="test").is_empty():
        raise LemonError(f"{holdout} has no test responses in {dataset}: check splits and sample.")
    methods = entrants(settings, dataset, holdout, corpus.store)
    scores = _token_scores(corpus.split("test"), methods)
    cells = holdout_cells(
        holdout, scores, corpus.labels, methods, settings.resamples, settings.seed
    )
    output = layout.evaluation(dataset, holdout)
    scores.write_parquet(output / "scores.parquet", mkdir=True)
    cells.write_parquet(output / "cells.parquet")


def _token_scores(test: list[Item], methods: dict[str, Entrant]) -> pl.DataFrame:
    """A row per token, and a column per method that was fitted."""
    fitted = {name: method.score for name, method in methods.items() if method.score}
    schema = pl.Schema([*TOKEN_SCHEMA.items(), *((name, pl.Float32()) for name in fitted)])
    tables = [schema.to_frame()]
    for item in progress(test, "Scoring", len(test)):
        columns = {
            **{"id": item.id, "source": item.source, "task": item.task},
            **{"token": np.arange(len(item.labels)), "characters": item.widths()},
            **{"label": item.labels},
            **{name: score(item) for name, score in fitted.items()},
        }
        tables.append(pl.DataFrame(columns).cast(schema))
    return pl.concat(tables, rechunk=True)
