"""Gather the holdouts' cells and scores into tables, DVC metrics and plots, and one page."""

import json
from pathlib import Path

import polars as pl

from pipeline import curves, excerpts, figures, layout
from pipeline.corpus import UNCHECKED
from pipeline.means import MEAN, with_means
from pipeline.methods import ADAPTED, parse
from pipeline.page import write_page
from pipeline.settings import Settings
from pipeline.tables import caption, markdown, sections


def run(settings: Settings, dataset: str) -> None:
    folders = {holdout: layout.evaluation(dataset, holdout) for holdout in settings.holdouts()}
    cells = pl.concat(pl.read_parquet(folder / "cells.parquet") for folder in folders.values())
    cells = with_means(cells, settings.headline.get(dataset, []))
    cells = cells.with_columns(leave_out=pl.lit(settings.leave_out))
    output = layout.report(dataset)
    (output / "roc").mkdir(parents=True, exist_ok=True)
    cells.write_csv(output / "cells.csv")

    overall = cells.filter(task=MEAN, holdout=cells["holdout"][-1])
    metrics = {"auroc": dict(overall.select("method", "auroc").iter_rows())}
    (output / "metrics.json").write_text(json.dumps(metrics, indent=2) + "\n")

    scores = [
        pl.read_parquet(folder / "scores.parquet").with_columns(holdout=pl.lit(holdout))
        for holdout, folder in folders.items()
    ]
    _draw(settings, dataset, cells, pl.concat(scores, how="diagonal"), output)
    table = f"# {dataset}\n\n{markdown(cells)}"
    (output / "table.md").write_text(table, encoding="utf-8")
    print(f"{table}\nThe figures are in {output / 'report.html'}.")


def _draw(
    settings: Settings, dataset: str, cells: pl.DataFrame, scores: pl.DataFrame, output: Path
) -> None:
    named = cells["method"].unique(maintain_order=True)
    methods = [m for m in named if m in scores.columns and not (parse(m)[1] or ADAPTED in m)]
    checked = scores.filter(pl.col("label") != UNCHECKED)
    roc = curves.roc(checked, methods)
    for (method,), curve in roc.group_by("method"):
        rates = curve.select(false_positive_rate="x", true_positive_rate="y")
        rates.write_csv(output / "roc" / f"{method}.csv", float_precision=4)

    first, holdout = settings.monitors[0], settings.holdouts()[-1]
    monitors = [method for method in methods if method.startswith("lemon")]
    drawn = {
        "heads": figures.heat_maps(excerpts.lookback_ratios(dataset, [*settings.pool, holdout])),
        "roc": figures.roc(roc),
        "calibration": figures.calibration(curves.calibration(checked, monitors)),
        "risk": figures.risk(curves.risk(checked, methods)),
    }
    if settings.labelled:
        by_llm = cells.filter(pl.col("holdout") != MEAN, task=MEAN)
        drawn["adaptation"] = figures.adaptation(by_llm)
    drawn["roc"].savefig(output / "roc.png")
    write_page(
        output / "report.html",
        dataset=dataset,
        replayed=settings.data[dataset].kind == "ragtruth",
        caption=caption(cells),
        sections=sections(cells),
        figures=drawn,
        method=first,
        holdout=holdout,
        examples=excerpts.examples(dataset, holdout, scores.filter(holdout=holdout), first),
    )
