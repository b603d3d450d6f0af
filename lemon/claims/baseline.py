"""How high a monitor scores the faithful probes, when it reads them through one LLM."""

import copy
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lemon.attention.graph import Graph
from lemon.calibration import Calibration
from lemon.claims.passages import Passages
from lemon.claims.review import Review
from lemon.scorer import Baseline, Scorer


class Replayed(NamedTuple):
    """A whole response."""

    graph: Graph
    text: str
    bounds: list[int]
    passages: Passages

    def reviewed(self, scorer: Scorer) -> tuple[np.ndarray, Review]:
        """Its tokens' scores, and its claims."""
        review, [nodes] = Review(scorer, lambda: self.passages), scorer.nodes(self.graph)
        review.add(self.bounds[0], self.bounds[1:], nodes)
        review.settle(self.text[: self.bounds[-1]])
        return np.array([node[0] for node in nodes]), review


def baseline_of(scorer: Scorer, faithful: Iterable[Replayed]) -> Baseline:
    """The means of the answers' highest token logits, and of their own logits."""
    plain = copy.copy(scorer)
    plain.calibration, plain.baseline = Calibration(), Baseline()
    logits = [(float(plain.logits(x.graph).max()), x.reviewed(plain)[1].logit) for x in faithful]
    return Baseline(*np.ma.masked_invalid(logits).mean(0).filled(0).tolist())
