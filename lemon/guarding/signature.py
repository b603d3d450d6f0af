"""From the graphs of the probes to a guard's signature and baseline."""

from collections.abc import Sequence

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor

from lemon.attention.graph import Graph
from lemon.attention.levels import head_levels
from lemon.guarding.fitting import injected_nodes
from lemon.nn.guard import ENDING
from lemon.scorer import Baseline, Scorer
from lemon.signature.statistics import MIN_SPREAD

PENALTY = 1.0
"""Of the ridge regression, for each sample."""

Levels = Float[Tensor, "sample layer head head_feature"]


def guard_signature(
    graphs: Sequence[Graph], texts: Sequence[str], ends: Sequence[Sequence[int]]
) -> Float[Tensor, "layer head head_feature statistic"]:
    """The arguments follow the order of `paired`. The last two are fields of each one's `Turns`."""
    levels, attacks = (
        [head_levels(graph)[0] for graph in graphs],
        torch.arange(len(graphs)) % 2 == 1,
    )
    injected = injected_nodes(texts, ends)
    endings = torch.stack([level[-ENDING:].mean(0) for level in levels])
    with torch.autocast(endings.device.type, enabled=False):
        return torch.cat([_effects(torch.cat(levels), injected), _effects(endings, attacks)], -1)


def guard_baseline(scorer: Scorer, harmless: Sequence[Graph]) -> Baseline:
    """The mean logit of the harmless probes."""
    return Baseline(float(np.mean([scorer.logits(graph)[0, -1].item() for graph in harmless])))


def _effects(levels: Levels, injected: Bool[Tensor, " sample"]) -> Tensor:
    """Each feature's mean and spread, its correlation with the label, and its weight.

    That is its weight in a ridge regression from its own layer, so it does not depend on which
    other layers are read.
    """
    mean, spread = levels.mean(0), levels.std(0) + MIN_SPREAD
    x, y = ((levels - mean) / spread).flatten(2).transpose(0, 1), injected.to(levels)
    correlations = x.mT @ ((y - y.mean()) / (y.std() + 1e-6)) / len(y)
    covariances = x.mT @ x / len(y) + PENALTY * torch.eye(x.shape[2]).to(x)
    weights = torch.linalg.solve(covariances, correlations)
    return torch.stack([mean, spread, correlations.view_as(mean), weights.view_as(mean)], dim=-1)
