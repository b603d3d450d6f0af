"""A logistic regression on a grid of features, tuned on validation responses."""

import warnings
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler

from pipeline.corpus.items import UNCHECKED, Item
from pipeline.methods.cutoffs import Cutoffs

Features = Callable[[Item], np.ndarray]

MAX_NUMBERS = 25_000_000
"""Tokens are drawn at random to keep the matrix under this size. Neighbours are much alike."""


class Search(NamedTuple):
    """The regressions to try."""

    windows: tuple[int, ...] = (1, 8, 32)
    penalties: tuple[float, ...] = (1, 0.1, 0.01, 0.001)
    """On the squared weights, per token."""
    size: int = MAX_NUMBERS
    scaled: bool = True
    """Whether features get unit variance. Rare n-grams would then drown the common ones."""


class Linear(BaseModel):
    """score = the mean, over the last `window` tokens, of weights . features + bias."""

    weights: list[list[float]] = [[1.0]]
    bias: float = 0
    window: int = 1
    penalty: float | None = None
    cutoffs: Cutoffs | None = None

    @cached_property
    def _grid(self) -> np.ndarray:
        return np.array(self.weights, np.float32)

    def per_token(self, features: np.ndarray) -> np.ndarray:
        """Grids of other shapes are padded with zeros, and a head never seen has no weight."""
        weights = _fitted(self._grid[None], features.shape[1:])
        # BLAS rounds a row by its place in the matrix, which would break ties differently by CPU.
        exact = features.reshape(len(features), -1) @ weights[0].astype(np.float64) + self.bias
        return exact.astype(np.float32)

    def score(self, features: np.ndarray) -> np.ndarray:
        return _smoothed(self.per_token(features), self.window)

    def with_cutoffs(self, features: Features, validation: Sequence[Item]) -> "Linear":
        scores = [self.score(features(item)) for item in validation]
        return self.model_copy(update={"cutoffs": Cutoffs.fit(validation, scores)})


def fit(
    features: Features,
    train: list[Item],
    validation: list[Item],
    search: Search,
) -> Linear:
    """The window and penalty with the lowest validation loss, as for a monitor's epoch."""
    windows, penalties, size, scaled = search
    one_per_llm = {item.store: item for item in train}.values()
    shape = np.max([features(item).shape[1:] for item in one_per_llm], axis=0)
    inputs, labels = _matrices(features, train, shape, windows, size)
    other_inputs, other_labels = _matrices(features, validation, shape, windows, size)
    candidates = []
    for window, x, other in zip(windows, inputs, other_inputs, strict=True):
        scaler = StandardScaler(copy=False, with_std=scaled).fit(x)
        x, other = scaler.transform(x), scaler.transform(other)
        model = LogisticRegression(warm_start=True)
        for penalty in penalties:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model.set_params(alpha=penalty * len(x)).fit(x, labels)
            weights = model.coef_[0] / (scaler.scale_ if scaled else 1)
            linear = Linear(
                weights=weights.reshape(shape).tolist(),
                bias=model.intercept_[0] - weights @ scaler.mean_,
                window=window,
                penalty=penalty,
            )
            loss = log_loss(other_labels, model.predict_proba(other), labels=[0, 1])
            candidates.append((loss, linear))
    return min(candidates, key=lambda pair: pair[0])[1].with_cutoffs(features, validation)


def _matrices(
    features: Features, items: list[Item], shape: np.ndarray, windows: Sequence[int], size: int
) -> tuple[list[np.ndarray], np.ndarray]:
    """For each window a row per drawn token, and the tokens' labels."""
    tokens = sum(np.count_nonzero(item.labels != UNCHECKED) for item in items)
    rng, share = np.random.default_rng(0), size / (tokens * shape.prod())
    rows, labels = [], []
    for item in items:
        drawn = (item.labels != UNCHECKED) & (rng.random(len(item.labels)) < share)
        grids = features(item)
        rows.append([_fitted(_smoothed(grids, window, drawn), shape) for window in windows])
        labels.append(item.labels[drawn])
    return [np.concatenate(column) for column in zip(*rows, strict=True)], np.concatenate(labels)


def _smoothed(x: np.ndarray, window: int, at: np.ndarray | slice = slice(None)) -> np.ndarray:
    """The mean of each token's row and the `window` - 1 before it."""
    if window == 1:
        return x[at]
    stop = np.arange(1, len(x) + 1)[at]
    start = (stop - window).clip(0)
    totals = np.concatenate([np.zeros_like(x[:1]), x.cumsum(0)])
    return ((totals[stop] - totals[start]).T / (stop - start).astype(x.dtype)).T


def _fitted(grids: np.ndarray, shape: Sequence[int] | np.ndarray) -> np.ndarray:
    """Each grid cut or padded to `shape`, and flattened."""
    result = np.zeros((len(grids), *shape), np.float32)
    rows, columns = np.minimum(shape, grids.shape[1:])
    result[:, :rows, :columns] = grids[:, :rows, :columns]
    return result.reshape(len(grids), int(np.prod(shape)))
