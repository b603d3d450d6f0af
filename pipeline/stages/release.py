"""Put the monitor that was trained on the whole pool beside its model card.

A monitor of prompts is also measured on the run's other datasets of its objective.
"""

import json
import shutil

import polars as pl

from lemon.errors import LemonError
from lemon.trained import TrainedMonitor
from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.corpus.items import UNCHECKED
from pipeline.datasets import dataset_of
from pipeline.evaluation.averages import GROUP, MEAN, with_means
from pipeline.evaluation.holdout import evaluate_monitor
from pipeline.examples.rows import INNOCENT
from pipeline.methods.names import LIVE
from pipeline.reporting.cards import card
from pipeline.reporting.context import read_cells, with_context


def run(settings: Settings, dataset: str) -> None:
    _check_beats_chance(dataset)
    trained = layout.monitor(dataset, "none", settings.monitors[0]) / layout.LIVE
    output, source = layout.release(dataset), dataset_of(settings, dataset)
    names = settings.training_datasets(dataset)
    tests = [name for name in settings.datasets if settings.data[name].test_only]
    output.mkdir(parents=True, exist_ok=True)
    for file in trained.glob("monitor.*"):
        shutil.copyfile(file, output / file.name)

    # Only the pool is measured, and DVC does not wait for an outsider's labels in other datasets.
    settings = settings.model_copy(update={"holdout": "all"})
    elsewhere, monitor = {}, TrainedMonitor.read(output)
    for name in settings.datasets if source.objective.nodes == "prompt" else []:
        if name not in names + tests and dataset_of(settings, name).objective == source.objective:
            cells = pl.concat(evaluate_monitor(settings, monitor, name, x) for x in settings.pool)
            elsewhere[name] = with_context(with_means(cells, []), settings, name)
            elsewhere[name].write_csv(output / f"{name}.csv")

    labels = pl.read_parquet([layout.labels(name, llm) for name in names for llm in settings.pool])
    shown = sorted(names + tests, key=settings.datasets.index)
    text = card(
        {name: read_cells(layout.report(name) / "cells.csv") for name in shown},
        elsewhere,
        guards=monitor.network.config.guard,
        sources={name: dataset_of(settings, name) for name in names},
        monitor=json.loads((output / "monitor.json").read_bytes()),
        tasks=sorted(labels.filter(split="train")["task"].unique()),
        has_innocent=len(labels.filter(split="validation", task=INNOCENT)) > 0,
        has_unchecked=labels["labels"].list.contains(UNCHECKED).any(),
    )
    (output / "README.md").write_text(text, encoding="utf-8")
    print(f'Load it with lemon.Monitor.load("{output}").')


def _check_beats_chance(dataset: str) -> None:
    """Its AUROCs over tokens and over responses must be above 50, and one's 95% interval too.

    One tiny task leaves the mean with no interval. The other tasks' lower ends then stand in.
    """
    cells = read_cells(layout.report(dataset) / "cells.csv").filter(method=LIVE)
    cells = cells.filter(holdout=MEAN) if cells["holdout"].n_unique() > 1 else cells
    row = cells.filter(task=MEAN).row(0, named=True)
    if row["low"] is None:
        tasks = cells.filter(~pl.col("task").str.starts_with(GROUP))
        row |= tasks.select("low", "response_low").mean().row(0, named=True)
    if row.get("nodes") == "prompt":  # There a guard's response AUROC is of another question.
        row |= {"response_low": None, "response_auroc": None}
    low = max(row["low"] or 0, row["response_low"] or 0)
    low = min([low, *(row[x] for x in ("auroc", "response_auroc") if row[x] is not None)])
    if low <= 50:
        found = "it is too small" if row["low"] is None else f"its AUROC may be as low as {low:.0f}"
        raise LemonError(
            f"The monitor of {dataset} is not released, because the test does not show that it "
            f"beats chance: {found}. See {layout.report(dataset) / 'report.html'}. Add labelled "
            "rows, or set `training.start` to go on from a shipped monitor."
        )
