"""The control that never looks inside the LLM: how much of the response is copied, and where."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from pipeline.corpus import UNCHECKED, Item


def features(item: Item) -> np.ndarray:
    """Log position, whether the token and its bigram are in the prompt, and their running means."""
    copied = item.token_features("unigram", "bigram").astype(np.float64)
    count = np.arange(1, len(copied) + 1)[:, None]
    return np.hstack([np.log(count), copied, copied.cumsum(0) / count])


def fit(train: list[Item]) -> list[float]:
    inputs = np.concatenate([features(item) for item in train])
    labels = np.concatenate([item.labels for item in train])
    checked = labels != UNCHECKED
    return LogisticRegression(max_iter=1000).fit(inputs[checked], labels[checked]).coef_[0].tolist()


def score(item: Item, weights: list[float]) -> np.ndarray:
    return features(item) @ weights
