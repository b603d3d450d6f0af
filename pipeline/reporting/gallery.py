"""Choose a report's figures, and save them with what each shows."""

from pathlib import Path
from typing import NamedTuple

import polars as pl
from matplotlib.figure import Figure

from pipeline.corpus.items import UNCHECKED
from pipeline.evaluation.averages import MEAN
from pipeline.methods import METHODS
from pipeline.methods.names import ADAPTED, LIVE
from pipeline.reporting import curves, figures, tables
from pipeline.reporting.wording import wording_of


class Picture(NamedTuple):
    name: str
    title: str
    caption: str
    figure: Figure


def plotted(cells: pl.DataFrame, scores: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """The labelled scores of the cells that have an AUROC, and the methods to draw."""
    named = tables.headline(cells)["method"].unique(maintain_order=True)
    labelled = scores.filter(pl.col("label") != UNCHECKED).join(
        cells.drop_nulls("auroc"), on=["holdout", "task"], how="semi", maintain_order="left"
    )
    return labelled, [method for method in named if method in scores.columns]


def of_scores(cells: pl.DataFrame, scores: pl.DataFrame) -> list[Picture]:
    """There are none when no cell has an AUROC."""
    (labelled, methods), words = plotted(cells, scores), wording_of(cells)
    if labelled.is_empty():
        return []
    calibrated = [method for method in methods if method == LIVE or METHODS[method].calibrated]
    pictures = [
        Picture(
            "roc",
            "ROC curves",
            f"Each line shows how many {words.positives} a method flags as it is allowed more "
            "false alarms, averaged over held-out LLMs and tasks. The grey line is chance.",
            figures.roc(curves.roc(labelled, methods), words),
        ),
        Picture(
            "calibration",
            "Calibration",
            "The test scores of all held-out LLMs and tasks are put in bins of equal size. "
            "On the grey line, a score is a true probability. A monitor of claims only ranks, so "
            "its scores need not lie there.",
            figures.calibration(curves.calibration(labelled, calibrated), words),
        ),
        Picture(
            "risk",
            "Risk against coverage",
            f"The {words.wholes} with the highest scores are withheld first. Each line is the "
            "mean over held-out LLMs and tasks, and lower is better.",
            figures.risk(curves.risk(labelled, methods), words),
        ),
    ]
    if cells["method"].str.starts_with(ADAPTED).any():
        caption = (
            f"{cells['monitor'][0]} is fine-tuned on labelled {words.wholes} of the held-out LLM. "
            "Each point is the mean over tasks."
        )
        figure = figures.adaptation(cells.filter(pl.col("holdout") != MEAN, task=MEAN), words)
        pictures.append(Picture("adaptation", "What labels from the new LLM add", caption, figure))
    return pictures


def of_heads(ratios: dict) -> Picture:
    caption = (
        "A head's lookback ratio is the share of its attention that goes to the prompt. These are "
        "the ratios on one invented year in a probe text. The order of a layer's heads is "
        "arbitrary, so LEMON does not depend on it."
    )
    return Picture("heads", "Lookback ratios in two LLMs", caption, figures.heat_maps(ratios))


def save(pictures: list[Picture], folder: Path) -> None:
    """A PNG file for each, and a README.md that shows them."""
    folder.mkdir(parents=True, exist_ok=True)
    for picture in pictures:
        picture.figure.savefig(folder / f"{picture.name}.png")
    blocks = [f"## {p.title}\n\n{p.caption}\n\n![{p.title}]({p.name}.png)\n" for p in pictures]
    text = "\n".join(blocks) or "There are no figures, because no cell has an AUROC.\n"
    (folder / "README.md").write_text(text, encoding="utf-8")
