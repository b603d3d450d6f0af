"""A method that is linear in its features. Its weights are saved as JSON."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.config.contents import Nodes
from pipeline.corpus.items import Item, read_split
from pipeline.examples.rows import draw
from pipeline.methods.base import Extra, Fitted, Job, Method, Whole
from pipeline.methods.baselines import linear
from pipeline.methods.baselines.linear import Features, Linear, Search
from pipeline.methods.reading import Reading
from pipeline.objectives import Objective

FILE = "linear.json"


class Recipe(NamedTuple):
    features: Features
    search: Search | None = None
    """None is a score that needs no fit."""
    max_responses: int | None = None


@dataclass
class Regression(Method):
    description: str
    recipes: dict[Nodes, Recipe]
    """For the tokens of a response, for the last node of a prompt, or for both."""
    reads: tuple[Extra, ...] = ()
    supervised: bool = False
    """Learn from the holdout's own labels, and from no other LLM's."""
    averaged: bool = False
    """A response scores as the mean of its tokens."""

    def suits(self, objective: Objective) -> bool:
        return objective.nodes in self.recipes

    def fit(self, job: Job, folder: Path) -> None:
        content = self.regress(job).model_dump_json()
        folder.mkdir(parents=True)
        (folder / FILE).write_text(content + "\n")

    def regress(self, job: Job) -> Linear:
        llms = [job.holdout] if self.supervised else job.llms

        def split(name: str) -> list[Item]:
            return list(map(job.objective.scored, read_split(job.baseline_datasets, llms, name)))

        features, search, limit = self.recipes[job.objective.nodes]
        if search is None:
            return Linear().with_cutoffs(features, split("validation"))
        train = split("train")
        if limit:
            train = sorted(train, key=lambda item: draw(item.source))[:limit]
        return linear.fit(features, train, split("validation"), search)

    def load(self, folder: Path, reading: Reading) -> Fitted:
        model, objective = (
            Linear.model_validate_json((folder / FILE).read_bytes()),
            reading.objective,
        )
        features = reading.shared(self.recipes[objective.nodes].features)

        def score(item: Item) -> np.ndarray:
            return model.score(features(objective.scored(item)))

        if self.averaged:  # The cut-offs are for the highest token.
            return Fitted(score, whole=lambda item: Whole(float(score(item).mean())))
        return Fitted(score, model.cutoffs)
