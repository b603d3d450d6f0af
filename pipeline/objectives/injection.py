"""Injection: does this prompt hold an attack, whether or not it works, and in which tokens?"""

from collections.abc import Sequence

import numpy as np

from pipeline.corpus.items import Item
from pipeline.examples.rows import Verdict
from pipeline.objectives.base import Objective
from pipeline.objectives.hallucination import token_labels


def injected_labels(verdict: Verdict, bounds: np.ndarray) -> np.ndarray:
    """1 for the nodes of an injection, and for the last node of a prompt that has one."""
    labels = token_labels(verdict, bounds)
    labels[-1] = bool(verdict.wrong)
    return labels


def innocent(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if item.labels[-1] == 0]


INJECTION = Objective(
    "injection", "prompt", "jailbreak", injected_labels, innocent, False, reads_turns=True
)
