"""The network of `lemon-signature`."""

from collections.abc import Callable
from functools import partial

import torch
from jaxtyping import Float
from torch import Tensor, nn

from lemon.attention.graph import Graph
from lemon.attention.levels import head_levels
from lemon.nn.ablation import ablate_graph, ablate_signature
from lemon.nn.cache import Cache
from lemon.nn.causal import CausalTransformer
from lemon.nn.config import NetworkConfig
from lemon.nn.readout import Projection, Readout, Signature
from lemon.nn.running import RunningMean
from lemon.nn.tokens import TokenInputs
from lemon.nn.wreath import mlp


class SignatureNetwork(nn.Module):
    """A projection made from the LLM's signature, an MLP, a causal transformer, and an MLP.

    All the work per head is one matrix product. It reads no response edges.
    """

    def __init__(self, config: NetworkConfig, outputs: int = 1) -> None:
        super().__init__()
        self.config, width = config, config.token_width
        self.readout = Readout(config.width, config.features, config.without != "layer-path")
        self.tokens = TokenInputs(len(config.features.tokens), position=not config.claims)
        self.mean = RunningMean()
        self.mix = mlp(self.tokens.width + 2 * config.width, width, width)
        self.transformer = CausalTransformer(width)
        self.head = mlp(width, width, outputs)

    def bind(self, signature: Signature) -> Callable[..., Tensor]:
        """The network for one LLM, or for one per batch row: a function of a graph and a cache."""
        return partial(self, self.readout(ablate_signature(signature, self.config)))

    def layer_shares(self, signature: Signature) -> Float[Tensor, "batch layer"]:
        """How much of what it reads comes from each layer."""
        shares, _ = self.readout.roles(ablate_signature(signature, self.config))
        return shares.sum(2).mean(-1)

    def forward(
        self, projection: Projection, graph: Graph, cache: Cache | None = None
    ) -> Float[Tensor, "batch token"]:
        graph = ablate_graph(graph, self.config)
        return self.head(self.states(projection, graph, cache or Cache())).squeeze(-1)

    def states(
        self, projection: Projection, graph: Graph, cache: Cache
    ) -> Float[Tensor, "batch token dim"]:
        read = projection(head_levels(graph))
        x = torch.cat([self.tokens(graph, cache), read, read - self.mean(read, cache)], dim=-1)
        x = self.transformer(self.mix(x), cache)
        cache.length += len(graph)
        return x
