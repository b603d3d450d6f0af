"""The report's figures."""

from pathlib import Path

import polars as pl
from matplotlib.figure import Figure


def draw_roc(curves: pl.DataFrame, title: str, path: Path) -> None:
    figure = Figure(figsize=(5.2, 5), dpi=110, layout="constrained")
    axes = figure.add_subplot(xlim=(0, 1), ylim=(0, 1), aspect=1)
    axes.plot([0, 1], [0, 1], ":", color="grey", label="chance")
    for (method,), curve in curves.group_by("method", maintain_order=True):
        axes.plot(curve["false_positive_rate"], curve["true_positive_rate"], label=method)
    axes.set(xlabel="Share of faithful tokens flagged", ylabel="Share of wrong tokens flagged")
    axes.set_title(title, fontsize=11)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(path)
