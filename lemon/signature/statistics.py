"""From the probes' graphs to a signature."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor

from lemon.attention.features import BUILT, MOMENTS, Features, columns
from lemon.attention.graph import Graph
from lemon.attention.levels import head_levels, token_levels

STATISTICS = BUILT.statistics
MIN_SPREAD = 0.1
"""Added to every spread, so that standardising does not amplify a feature that hardly moves."""


def signature_of(
    graphs: Sequence[Graph], features: Features = BUILT
) -> Float[Tensor, "layer head head_feature statistic"]:
    """The statistics of each head's features, over all the tokens of `graphs`."""
    graph = Graph.join(graphs)
    companions = columns(features.tokens, features.statistics[len(MOMENTS) :])
    heads, tokens = head_levels(graph)[0], token_levels(graph)[0][:, companions]
    mean, spread = heads.mean(0), heads.std(0) + MIN_SPREAD
    tokens = (tokens - tokens.mean(0)) / (tokens.std(0) + 1e-6)
    with torch.autocast(heads.device.type, enabled=False):
        correlations = torch.einsum("tlhf,tc->lhfc", (heads - mean) / spread, tokens) / len(tokens)
    return torch.cat([mean[..., None], spread[..., None], correlations], dim=-1)
