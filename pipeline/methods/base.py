"""What a method provides, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from lemon.claims.kinds import Kind
from pipeline.config.settings import Compute, Settings
from pipeline.corpus.items import Item, read_split
from pipeline.methods.cutoffs import Cutoffs
from pipeline.methods.reading import Reading
from pipeline.objectives import Objective, objective_of

Extra = Literal["hidden", "edges"]


class Run(NamedTuple):
    """What one training needs besides its data and its schedule."""

    compute: Compute
    seed: int
    work: Path
    """A folder for checkpoints."""
    quiet: bool = False


@dataclass(frozen=True)
class Job:
    """One fit of a method, for one holdout."""

    settings: Settings
    dataset: str
    holdout: str
    seed: int
    work: Path
    """A folder for checkpoints. If the stage is killed, the next attempt gets the same one."""

    @property
    def run(self) -> Run:
        return Run(self.settings.compute, self.seed, self.work)

    @property
    def objective(self) -> Objective:
        return objective_of(self.dataset)

    @property
    def datasets(self) -> list[str]:
        return self.settings.training_datasets(self.dataset)

    @property
    def baseline_datasets(self) -> list[str]:
        """A baseline learns from its own dataset, or for a mere test from those that are alike."""
        if not self.settings.data[self.dataset].test_only:
            return [self.dataset]
        return [name for name in self.datasets if objective_of(name) == self.objective]

    @property
    def llms(self) -> list[str]:
        return self.settings.training_llms(self.holdout)

    def split(self, split: str) -> list[Item]:
        """The labelled responses of the training LLMs, which never include the holdout."""
        return read_split(self.datasets, self.llms, split)


class Whole(NamedTuple):
    """What a method says of a response once it has read all of it."""

    score: float
    revised: np.ndarray | None = None
    """A second score for each token."""
    kind: Kind | None = None
    """Of the claim with the highest score."""
    evidence: list[str] | None = None
    """That of each claim."""
    peak: int | None = None
    """The node of a prompt that looks most like an injection."""


class Fitted(NamedTuple):
    """A method that is ready to score the holdout's responses."""

    score: Callable[[Item], np.ndarray] | None = None
    """One number per node, and higher is worse. None if there were too few labels to fit it."""
    cutoffs: Cutoffs | None = None
    threshold: float | None = None
    """A monitor's alarm threshold, if it has a stated false-alarm rate."""
    whole: Callable[[Item], Whole] | None = None
    """Without it, a response scores as its highest token."""


class Method(ABC):
    description: str
    """One sentence, for a report's legend."""
    reads: tuple[Extra, ...] = ()
    """What a store must hold for it, besides the features of heads and tokens."""
    calibrated = False
    """Whether `fit` saves a monitor that `lemon` can load, whose scores are probabilities."""
    is_network = False
    """Whether it reads `network` or `training`. DVC watches those only for the `monitors`."""

    def suits(self, objective: Objective) -> bool:
        return True

    @abstractmethod
    def fit(self, job: Job, folder: Path) -> None:
        """Make `folder`, with all that `load` needs."""

    @abstractmethod
    def load(self, folder: Path, reading: Reading) -> Fitted: ...
