"""The paper's network: from a token graph to one logit per token."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from lemon.attention.features import NODE_FEATURES, columns
from lemon.attention.graph import Graph
from lemon.attention.levels import head_levels
from lemon.nn.ablation import ablate_graph
from lemon.nn.cache import Cache
from lemon.nn.causal import CausalTransformer
from lemon.nn.config import NetworkConfig
from lemon.nn.message import MessagePassing
from lemon.nn.running import RunningMean
from lemon.nn.tokens import TokenInputs
from lemon.nn.wreath import mlp


class Network(nn.Module):
    """Projection, message passing, a causal transformer, a mean over heads, and an MLP.

    The mean makes the equivariant layers before it invariant. `config.per_head` says on which
    side of it the transformer stands.
    """

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.head_mean, self.tokens = RunningMean(), TokenInputs(len(config.features.tokens))
        width, token_features, names = config.width, self.tokens.width, config.features.heads
        supernode = [name for name in names if name not in NODE_FEATURES]
        self.supernode = columns(names, supernode)
        self.project_heads = nn.Linear(2 * len(names), width, bias=False)
        self.project_token = nn.Linear(token_features, width)
        self.rounds = nn.ModuleList(
            MessagePassing(width, 2 * len(supernode), config.without != "layer-path")
            for _ in range(config.depth)
        )
        self.transformer = CausalTransformer(width if config.per_head else config.token_width)
        self.pooled = nn.Linear(width + token_features, config.token_width)
        self.head = mlp(config.token_width, config.token_width, 1)

    def forward(self, graph: Graph, cache: Cache | None = None) -> Float[Tensor, "batch token"]:
        """Score the tokens of `graph`, which continues whatever `cache` has seen."""
        cache, graph = cache or Cache(), ablate_graph(graph, self.config)
        heads, tokens = self._head_inputs(graph, cache), self.tokens(graph, cache)
        heads, supernode = heads.flatten(-2), heads[..., self.supernode, :].flatten(-2)
        x = self.project_heads(heads) + self.project_token(tokens)[:, :, None, None]
        for layer in self.rounds:
            x = layer(x, supernode, graph.edge_weight, graph.edge_lag, cache)
        if self.config.per_head:
            x = self.transformer(x, cache)
        x = self.pooled(torch.cat([x.mean((2, 3)), tokens], dim=-1))
        if not self.config.per_head:
            x = self.transformer(x, cache)
        cache.length += len(graph)
        return self.head(x).squeeze(-1)

    def _head_inputs(self, graph: Graph, cache: Cache) -> Tensor:
        """Each feature on a log scale, followed by its departure from the head's mean so far."""
        level = head_levels(graph)
        return torch.stack([level, level - self.head_mean(level, cache)], dim=-1)
