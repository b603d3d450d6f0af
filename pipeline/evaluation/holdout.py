"""Score a holdout's test split with the methods that were fitted for it."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from lemon.errors import LemonError
from lemon.trained import RECORD, TrainedMonitor
from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.corpus.items import Corpus
from pipeline.evaluation.cells import holdout_cells
from pipeline.evaluation.scores import score_tokens
from pipeline.methods import METHODS
from pipeline.methods.base import Fitted
from pipeline.methods.monitors import fitted_monitor
from pipeline.methods.names import ADAPTED, LIVE, SEED
from pipeline.methods.reading import Reading
from pipeline.objectives import Objective, objective_of


def evaluate_methods(
    settings: Settings, dataset: str, holdout: str
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The scores and the cells of every row of the table."""
    corpus = Corpus(dataset, holdout)
    if corpus.labels.filter(split="test").is_empty():
        raise LemonError(f"{holdout} has no test responses in {dataset}: check splits and sample.")
    reading = Reading(corpus.store, objective_of(dataset))
    methods = {
        row: METHODS[method].load(folder, reading) if folder else Fitted()
        for row, method, folder in _rows(settings, dataset, holdout, reading.objective)
    }
    return _evaluate(settings, holdout, corpus, methods, reading.objective)


def evaluate_monitor(
    settings: Settings, monitor: TrainedMonitor, dataset: str, llm: str
) -> pl.DataFrame:
    """The cells of a released monitor, on any dataset that has its objective."""
    corpus = Corpus(dataset, llm)
    reading = Reading(corpus.store, objective_of(dataset))
    methods = {LIVE: fitted_monitor(monitor, reading)}
    return _evaluate(settings, llm, corpus, methods, reading.objective)[1]


def _rows(
    settings: Settings, dataset: str, holdout: str, objective: Objective
) -> Iterator[tuple[str, str, Path | None]]:
    """Each row's name, method and folder. A row that had too few labels has no folder."""
    for name in settings.baselines_of(dataset):
        if METHODS[name].suits(objective):
            folder = layout.baselines(dataset, holdout) / name
            yield name, name, folder if folder.exists() else None
    first = settings.monitors[0]
    variants = [(method, method, "") for method in settings.monitors]
    if METHODS[first].is_network:
        variants.insert(1, (LIVE, first, layout.LIVE))
    for name, method, inside in variants:
        for index in range(settings.seeds.get(method, 1)):
            folder = layout.run(layout.monitor(dataset, holdout, method), index) / inside
            yield f"{name}{SEED}{index}" if index else name, method, folder
    if settings.labelled:
        yield f"{ADAPTED}0", first, layout.monitor(dataset, holdout, first)
    for count in settings.labelled:
        folder = layout.adapted(dataset, holdout, count)
        yield f"{ADAPTED}{count}", first, folder if (folder / RECORD).exists() else None


def _evaluate(
    settings: Settings, llm: str, corpus: Corpus, methods: dict[str, Fitted], objective: Objective
) -> tuple[pl.DataFrame, pl.DataFrame]:
    scores = score_tokens(corpus.split("test"), methods, objective)
    # A prompt has one label, so the AUROC of a rare class would be that of a prompt or two.
    rare_cells = objective.nodes == "response"
    resampling = (settings.resamples, settings.seed)
    return scores, holdout_cells(llm, scores, corpus.labels, methods, *resampling, rare_cells)
