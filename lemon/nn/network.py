"""The monitor's network: from a token graph to one logit per token."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from lemon.attention.features import (
    CELL_FEATURES,
    NODE_FEATURES,
    SUPERNODE_FEATURES,
    TOKEN_FEATURES,
)
from lemon.attention.graph import Graph
from lemon.nn.cache import Cache
from lemon.nn.causal import CausalTransformer
from lemon.nn.config import NetworkConfig
from lemon.nn.message import MessagePassing
from lemon.nn.running import RunningMean
from lemon.nn.wreath import mlp


class Network(nn.Module):
    """Projection, message passing, a causal transformer, a mean over cells, and an MLP.

    The mean makes the equivariant layers before it invariant. `config.per_cell` says on which
    side of it the transformer stands.
    """

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        width, token_features = config.width, 2 * len(TOKEN_FEATURES) + 1
        self.cell_mean, self.token_mean = RunningMean(), RunningMean()
        self.project_cells = nn.Linear(2 * len(CELL_FEATURES), width, bias=False)
        self.project_token = nn.Linear(token_features, width)
        self.rounds = nn.ModuleList(
            MessagePassing(width, 2 * len(SUPERNODE_FEATURES)) for _ in range(config.depth)
        )
        self.transformer = CausalTransformer(width if config.per_cell else config.token_width)
        self.pooled = nn.Linear(width + token_features, config.token_width)
        self.head = mlp(config.token_width, config.token_width, 1)

    def forward(self, graph: Graph, cache: Cache | None = None) -> Float[Tensor, "batch token"]:
        """Score the tokens of `graph`, which continues whatever `cache` has seen."""
        cache = cache or Cache()
        cells, tokens = self._cell_inputs(graph, cache), self._token_inputs(graph, cache)
        supernode = cells[..., 2 * len(NODE_FEATURES) :]
        x = self.project_cells(cells) + self.project_token(tokens)[:, :, None, None]
        for layer in self.rounds:
            x = layer(x, supernode, graph.edge_weight, graph.edge_lag, cache)
        if self.config.per_cell:
            x = self.transformer(x, cache)
        x = self.pooled(torch.cat([x.mean((2, 3)), tokens], dim=-1))
        if not self.config.per_cell:
            x = self.transformer(x, cache)
        cache.length += len(graph)
        return self.head(x).squeeze(-1)

    def _cell_inputs(self, graph: Graph, cache: Cache) -> Tensor:
        """Each feature on a log scale, followed by its departure from the cell's mean so far."""
        level = (graph.cells + 1e-3).log_().div_(2).add_(2)
        return torch.stack([level, level - self.cell_mean(level, cache)], dim=-1).flatten(-2)

    def _token_inputs(self, graph: Graph, cache: Cache) -> Tensor:
        level = graph.tokens.abs().log1p()
        index = torch.arange(cache.length, cache.length + len(graph), device=level.device)
        position = (index.float().log1p() / 2 - 2).expand(len(level), -1)[..., None]
        return torch.cat([level, self.token_mean(level, cache), position], dim=-1)
