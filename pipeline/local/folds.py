"""Cross-validate fine-tuning on one store's items."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold

from lemon.trained import TrainedMonitor
from pipeline.config.progress import progress
from pipeline.config.settings import Compute
from pipeline.corpus.items import Item
from pipeline.datasets.file import name_of
from pipeline.evaluation.bootstrap import resampled_auroc, source_weights
from pipeline.local.figures import RESAMPLES, SEED, Scored
from pipeline.local.rows import Labelled
from pipeline.methods.base import Run
from pipeline.methods.monitors import fitted_monitor
from pipeline.methods.reading import Reading
from pipeline.methods.training.config import TrainingConfig
from pipeline.methods.training.tuning import fine_tuned
from pipeline.objectives import HALLUCINATION, INJECTION

FOLDS = 5
TRAINING = TrainingConfig(
    max_epochs=8,
    patience=8,
    batch_size=16,
    learning_rate=0.004,
    weight_decay=0.05,
    heads=3,
    layers=6,
    live_layers=4,
    false_alarm_rate=0.1,
)


class Folds:
    def __init__(self, monitor: TrainedMonitor, items: dict[Item, Labelled], work: Path) -> None:
        self.monitor, self.rows, self.items, self.work = monitor, items, list(items), work
        objective = INJECTION if monitor.objective == "jailbreak" else HALLUCINATION
        self.reading = Reading(self.items[0].store, objective)
        self.groups = groups_of([*items.values()])

    def trained(self, items: list[Item], name: str) -> Any:
        run = Run(Compute(device="cpu"), SEED, self.work / name, quiet=True)
        return fine_tuned(self.monitor, items, TRAINING, run)

    def scored(self, monitor: TrainedMonitor, items: list[Item]) -> list[Scored]:
        fitted, result = fitted_monitor(monitor, self.reading), []
        assert fitted.score
        for item in items:
            first = self.reading.objective.scored(item).skipped
            tokens, bounds = fitted.score(item)[first:], item.store.bounds(item.id)[first:]
            score = fitted.whole(item).score if fitted.whole else float(tokens.max())
            result.append(Scored(self.rows[item], score, tokens, bounds))
        return result

    def held_out(self) -> list[Scored]:
        """Each item, as scored by a monitor that was tuned without its group."""
        wrong, result = [row.wrong for row in self.rows.values()], dict[int, Scored]()
        splitter = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=SEED)
        folds = progress(splitter.split(wrong, wrong, self.groups), "Cross-validating", FOLDS)
        for number, (train, test) in enumerate(folds):
            monitor = self.trained([self.items[index] for index in train], str(number))
            result |= zip(test, self.scored(monitor, [self.items[i] for i in test]), strict=True)
        return [result[index] for index in range(len(wrong))]


def groups_of(rows: list[Labelled]) -> np.ndarray:
    """A number for each row. Rows that share a source or a prompt have the same one."""
    if not rows:
        return np.empty(0)
    keys = [(f"source {row.source}", name_of(row.conversation.to_json())) for row in rows]
    names, ends = np.unique(keys, return_inverse=True)
    sources, prompts = ends.reshape(-1, 2).T
    links = coo_array((np.ones(len(rows)), (sources, prompts)), shape=(len(names), len(names)))
    return connected_components(links, directed=False)[1][sources]


def share_better(before: list[Scored], after: list[Scored], groups: np.ndarray) -> float:
    """Of paired resamples of the groups, those in which the response AUROC rose."""
    wrong = np.array([x.labelled.wrong for x in before])
    weights = source_weights([*map(str, range(groups.max() + 1))], RESAMPLES, SEED)
    old, new = (
        resampled_auroc(wrong, np.array([x.score for x in side]), groups, weights)
        for side in (before, after)
    )
    return float(np.mean(new > old))
