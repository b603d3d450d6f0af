"""Put the monitor that was trained on the whole pool beside its model card."""

import json
import shutil
from pathlib import Path

import polars as pl
from jinja2 import StrictUndefined, Template

from pipeline import layout
from pipeline.settings import Settings
from pipeline.tables import release_table


def run(settings: Settings, dataset: str) -> None:
    trained, output = (
        layout.monitor(dataset, "none", settings.monitors[0]) / layout.LIVE,
        layout.release(dataset),
    )
    labels = pl.read_parquet([layout.labels(dataset, llm) for llm in settings.pool])
    template = (Path(__file__).parents[1] / "card.md").read_text(encoding="utf-8")
    card = Template(template, undefined=StrictUndefined, keep_trailing_newline=True).render(
        monitor=json.loads((trained / "monitor.json").read_bytes()),
        tasks=sorted(labels.filter(split="train")["task"].unique()),
        method=settings.monitors[0],
        kind=settings.data[dataset].kind,
        table=release_table(
            pl.read_csv(layout.report(dataset) / "cells.csv", infer_schema_length=None)
        ),
    )
    output.mkdir(parents=True, exist_ok=True)
    for file in trained.glob("monitor.*"):
        shutil.copyfile(file, output / file.name)
    (output / "README.md").write_text(card, encoding="utf-8")
    print(f'Load it with lemon.Monitor.load("{output}").')
