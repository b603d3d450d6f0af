"""Put the monitor that was trained on the whole pool beside its model card."""

from pathlib import Path

import polars as pl
from jinja2 import StrictUndefined, Template

from lemon.monitor import Monitor
from pipeline import layout
from pipeline.settings import Settings
from pipeline.tables import release_table


def run(settings: Settings, dataset: str) -> None:
    monitor = Monitor.load(layout.monitor(dataset, "none", "lemon"))
    cells = pl.read_csv(layout.report(dataset) / "cells.csv")
    template = (Path(__file__).parents[1] / "card.md").read_text(encoding="utf-8")
    card = Template(template, undefined=StrictUndefined, keep_trailing_newline=True).render(
        monitor=monitor,
        kind=settings.data[dataset].kind,
        parameters=sum(parameter.numel() for parameter in monitor.network.parameters()),
        table=release_table(cells),
    )
    monitor.save(layout.release(dataset))
    (layout.release(dataset) / "README.md").write_text(card, encoding="utf-8")
    print(f'Load it with lemon.Monitor.load("{layout.release(dataset)}").')
