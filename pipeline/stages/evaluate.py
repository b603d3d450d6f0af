"""Score the holdout's test responses with every method, and compute its cells."""

import json

import numpy as np
import polars as pl

from lemon.monitor import Monitor
from pipeline import layout
from pipeline.baselines import BASELINES
from pipeline.cells import holdout_cells, roc_curves
from pipeline.corpus import Corpus
from pipeline.progress import progress
from pipeline.reader import GraphReader
from pipeline.settings import Settings


def run(settings: Settings, dataset: str, holdout: str) -> None:
    corpus = Corpus(dataset, holdout)
    monitors = {m: Monitor.load(layout.monitor(dataset, holdout, m)) for m in settings.monitors}
    weights = json.loads(layout.baselines(dataset, holdout).read_bytes())
    methods, test, reader = [*settings.baselines, *monitors], corpus.split("test"), GraphReader()

    schema = {"id": pl.String, "source": pl.String, "task": pl.String, "token": pl.Int32}
    schema |= {"label": pl.Int8} | dict.fromkeys(methods, pl.Float32)
    tables = [pl.DataFrame(schema=schema)]
    for item in progress(test, "Scoring", len(test)):
        graph = reader.graph(item)
        columns = {"id": item.id, "source": item.source, "task": item.task}
        tokens = {"token": np.arange(len(graph)), "label": item.labels}
        tokens |= {name: BASELINES[name].score(item, weights[name]) for name in settings.baselines}
        tokens |= {name: monitor.scores(graph)[0].numpy() for name, monitor in monitors.items()}
        tables.append(pl.DataFrame(columns | tokens).cast(schema))
    scores = pl.concat(tables, rechunk=True)

    thresholds = {name: monitors[name].threshold if name in monitors else None for name in methods}
    statuses = corpus.labels.filter(split="test")
    cells = holdout_cells(holdout, scores, statuses, thresholds, settings.resamples, settings.seed)
    output = layout.evaluation(dataset, holdout)
    scores.write_parquet(output / "scores.parquet", mkdir=True)
    cells.write_parquet(output / "cells.parquet")
    roc_curves(scores, methods).write_parquet(output / "roc.parquet")
