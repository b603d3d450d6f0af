"""What a monitor has to beat. A baseline's weights are a list of numbers, saved as JSON."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pipeline.baselines import text_only
from pipeline.corpus import Item


class Baseline(NamedTuple):
    score: Callable[[Item, list[float]], np.ndarray]
    """One number per token; higher is worse."""
    fit: Callable[[list[Item]], list[float]] = lambda train: []


BASELINES = {
    "prob": Baseline(lambda item, _: -item.token_features("log_prob")[:, 0]),
    "position": Baseline(lambda item, _: np.arange(len(item.labels))),
    "text-only": Baseline(text_only.score, text_only.fit),
}
