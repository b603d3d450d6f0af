"""The inputs that belong to no head."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from lemon.attention.graph import Graph
from lemon.attention.levels import token_levels
from lemon.nn.cache import Cache
from lemon.nn.running import RunningMean


class TokenInputs(nn.Module):
    """Each token feature on a log scale, its mean so far, and the log of the token's position."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.mean, self.width = RunningMean(), 2 * features + 1

    def forward(self, graph: Graph, cache: Cache) -> Float[Tensor, "batch token dim"]:
        level = token_levels(graph)
        index = torch.arange(cache.length, cache.length + len(graph), device=level.device)
        position = (index.float().log1p() / 2 - 2).expand(len(level), -1)[..., None]
        return torch.cat([level, self.mean(level, cache), position], dim=-1)
