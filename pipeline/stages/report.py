"""Lay the holdouts' cells out as the paper's table, with DVC metrics and plots."""

import json

import polars as pl

from pipeline import layout
from pipeline.figures import draw_roc
from pipeline.means import MEAN, with_means
from pipeline.settings import Settings
from pipeline.tables import markdown


def run(settings: Settings, dataset: str) -> None:
    folders = [layout.evaluation(dataset, holdout) for holdout in settings.holdouts()]
    cells = pl.concat(pl.read_parquet(folder / "cells.parquet") for folder in folders)
    cells = with_means(cells, settings.headline.get(dataset, []))
    output = layout.report(dataset)
    (output / "roc").mkdir(parents=True, exist_ok=True)
    cells.write_csv(output / "cells.csv")

    overall = cells.filter(task=MEAN, holdout=MEAN if len(folders) > 1 else settings.holdouts()[0])
    metrics = {"auroc": dict(overall.select("method", "auroc").iter_rows())}
    (output / "metrics.json").write_text(json.dumps(metrics, indent=2) + "\n")

    curves = pl.concat(pl.read_parquet(folder / "roc.parquet") for folder in folders)
    curves = curves.group_by("method", "false_positive_rate", maintain_order=True).mean()
    for (method,), curve in curves.group_by("method"):
        curve.drop("method").write_csv(output / "roc" / f"{method}.csv", float_precision=4)
    draw_roc(curves, f"{dataset}: mean over held-out LLMs and tasks", output / "roc.png")

    table = f"# {dataset}\n\n{markdown(cells)}"
    (output / "table.md").write_text(table, encoding="utf-8")
    print(table)
