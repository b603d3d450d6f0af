"""The inputs that belong to no head."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from lemon.attention.graph import Graph
from lemon.attention.levels import token_levels
from lemon.nn.cache import Cache
from lemon.nn.running import RunningMean


class TokenInputs(nn.Module):
    """Each token feature on a log scale, its mean so far, and the log of any `position`."""

    def __init__(self, features: int, position: bool = True) -> None:
        super().__init__()
        self.mean, self.position, self.width = RunningMean(), position, 2 * features + position

    def forward(self, graph: Graph, cache: Cache) -> Float[Tensor, "batch token dim"]:
        level = token_levels(graph)
        inputs = [level, self.mean(level, cache)]
        if self.position:
            index = torch.arange(cache.length, cache.length + len(graph), device=level.device)
            inputs.append((index.float().log1p() / 2 - 2).expand(len(level), -1)[..., None])
        return torch.cat(inputs, dim=-1)
