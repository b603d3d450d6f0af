"""Score the holdout's test responses with every method, and compute its cells."""

import json

import numpy as np
import polars as pl

from lemon.errors import LemonError
from lemon.monitor import Monitor
from pipeline import layout
from pipeline.baselines import BASELINES
from pipeline.cells import holdout_cells, roc_curves
from pipeline.corpus import Corpus, Item
from pipeline.progress import progress
from pipeline.reader import GraphReader
from pipeline.settings import Settings

TOKEN_SCHEMA = pl.Schema(
    {"id": pl.String, "source": pl.String, "task": pl.String, "token": pl.Int32, "label": pl.Int8}
)


def run(settings: Settings, dataset: str, holdout: str) -> None:
    corpus = Corpus(dataset, holdout)
    if (statuses := corpus.labels.filter(split="test")).is_empty():
        raise LemonError(f"{holdout} has no test responses in {dataset}: check splits and sample.")
    baselines = json.loads(layout.baselines(dataset, holdout).read_bytes())
    monitors: dict[str, Monitor] = {
        name: Monitor.load(layout.monitor(dataset, holdout, name)) for name in settings.monitors
    }
    if "lemon" in monitors:
        monitors["lemon-live"] = Monitor.load(
            layout.monitor(dataset, holdout, "lemon") / layout.LIVE
        )
    scores = _token_scores(corpus.split("test"), baselines, monitors)

    thresholds = dict.fromkeys(baselines) | {
        name: m.threshold if m.calibration.false_alarm_rate else None
        for name, m in monitors.items()
    }
    cells = holdout_cells(holdout, scores, statuses, thresholds, settings.resamples, settings.seed)
    output = layout.evaluation(dataset, holdout)
    scores.write_parquet(output / "scores.parquet", mkdir=True)
    cells.write_parquet(output / "cells.parquet")
    roc_curves(scores, list(thresholds)).write_parquet(output / "roc.parquet")


def _token_scores(
    test: list[Item], baselines: dict[str, list[float]], monitors: dict[str, Monitor]
) -> pl.DataFrame:
    """A row per token, and a column per method."""
    methods = [(name, pl.Float32()) for name in (*baselines, *monitors)]
    schema = pl.Schema([*TOKEN_SCHEMA.items(), *methods])
    tables, reader = [schema.to_frame()], GraphReader()
    for item in progress(test, "Scoring", len(test)):
        graph = reader.graph(item)
        columns = {
            **{"id": item.id, "source": item.source, "task": item.task},
            **{"token": np.arange(len(graph)), "label": item.labels},
            **{name: BASELINES[name].score(item, weights) for name, weights in baselines.items()},
            **{name: monitor.scores(graph)[0].numpy() for name, monitor in monitors.items()},
        }
        tables.append(pl.DataFrame(columns).cast(schema))
    return pl.concat(tables, rechunk=True)
