"""Hallucination: which tokens of a response does its prompt not support?"""

from collections.abc import Sequence

import numpy as np

from lemon.claims.kinds import KINDS
from pipeline.corpus.items import NO_KIND, UNCHECKED, Details, Item
from pipeline.examples.rows import Span, Verdict
from pipeline.objectives.base import Objective


def token_labels(verdict: Verdict, bounds: np.ndarray) -> np.ndarray:
    """1 where a token overlaps a wrong span, UNCHECKED where it overlaps no checked one, else 0."""
    labels = _touches(verdict.wrong, bounds).astype(np.int8)
    if verdict.checked is not None:
        labels[~_touches(verdict.checked, bounds)] = UNCHECKED
    return labels


def details(verdict: Verdict, bounds: np.ndarray) -> Details:
    kinds = np.full(len(bounds) - 1, NO_KIND)
    for span, kind in zip(verdict.wrong, verdict.kinds, strict=False):
        if kind:
            kinds[_touches([span], bounds)] = KINDS.index(kind)
    return Details(kinds.tolist(), verdict.evidence)


def _touches(spans: list[Span], bounds: np.ndarray) -> np.ndarray:
    starts = bounds[:-1]
    ends = np.maximum(bounds[1:], starts + 1)  # An empty token holds part of the next character.
    touched = np.zeros(len(ends), bool)
    for start, end in spans:
        touched |= (starts < end) & (ends > start) & (start < end)
    return touched


def faithful(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if 1 not in item.labels]


HALLUCINATION = Objective(
    "hallucination", "response", "hallucination", token_labels, faithful, details=details
)
