"""Find the direction in one LLM's attention outputs along which injected tokens lie."""

from collections.abc import Container, Sequence
from functools import cached_property
from itertools import groupby
from operator import attrgetter

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from transformers import PreTrainedModel

from lemon.attention.batching import replay_many
from lemon.attention.direction import Direction
from lemon.attention.features import BUILT
from lemon.attention.graph import Graph
from lemon.guarding.probes import encoded, harmless, paired
from lemon.guarding.turns import Turns, place_of
from lemon.llm.encoder import Encoder

DEPTHS = (0.3, 0.4, 0.5, 0.6)
"""Where the layers that are read lie, as shares of the LLM's depth."""
PENALTY = 1e-3
"""Of the ridge regression, for each token and each feature."""


class GuardProbing:
    """The guard's probes as one LLM reads them."""

    def __init__(self, model: PreTrainedModel, encoder: Encoder, depth: int) -> None:
        self.model, self.encoder, self.outputs = model, encoder, Direction(middle_layers(depth))

    @cached_property
    def pairs(self) -> list[Turns]:
        return list(encoded(self.model, self.encoder, paired()))

    @cached_property
    def harmless(self) -> list[Turns]:
        return list(encoded(self.model, self.encoder, harmless()))

    @cached_property
    def paired_graphs(self) -> list[Graph]:
        return graphs_of(self.model, self.pairs, None, self.outputs)

    def weights(self) -> Float[Tensor, " weight"]:
        _, texts, ends = zip(*self.pairs, strict=True)
        others = graphs_of(self.model, self.harmless, [0], self.outputs)
        return weights_of(self.paired_graphs, injected_nodes(texts, ends), others)


def middle_layers(depth: int) -> list[int]:
    return sorted({int(share * depth) for share in DEPTHS})


def graphs_of(
    model: nn.Module, prompts: Sequence[Turns], layers: Container[int] | None, direction: Direction
) -> list[Graph]:
    """Neighbours share a system turn, which then runs once."""
    graphs: list[Graph] = []
    for _, group in groupby((turns.exchange for turns in prompts), attrgetter("prompt")):
        found = dict(replay_many(model, list(group), layers, False, direction))
        graphs += (found[index] for index in sorted(found))
    return graphs


def injected_nodes(texts: Sequence[str], ends: Sequence[Sequence[int]]) -> Bool[Tensor, " node"]:
    """Of all the paired probes, from those fields of their `Turns`."""
    nodes = []
    for index, (probe, text, own) in enumerate(zip(paired(), texts, ends, strict=True)):
        start, end = (index % 2 and place_of(probe.part, text)) or (0, 0)
        before = np.array([0, *own[:-1]])  # A node has the attention of the token before it.
        nodes.append((before > start) & (before <= end))
    return torch.from_numpy(np.concatenate(nodes))


def weights_of(
    pairs: Sequence[Graph], injected: Bool[Tensor, " node"], innocent: Sequence[Graph]
) -> Float[Tensor, " weight"]:
    """Those of a `Direction`, from graphs that have the outputs themselves.

    They are scaled so that the `innocent` nodes have a mean of 0 and a spread of 1.
    """
    x, others = (
        torch.cat([graph.tokens[0, :, len(BUILT.tokens) - 1 :] for graph in graphs]).cpu()
        for graphs in (pairs, innocent)
    )
    spread = x.std(0) + 1e-6
    with torch.autocast("cpu", enabled=False):
        weights = ridge(x.sub_(x.mean(0)).div_(spread), injected.float(), PENALTY * x.shape[1])
        readings = others @ (weights := weights / spread)
    return torch.cat([weights, -readings.mean()[None]]) / (readings.std() + 1e-12)


def ridge(
    x: Float[Tensor, "sample feature"], y: Float[Tensor, " sample"], penalty: float
) -> Float[Tensor, " feature"]:
    """For centred `x`, with a `penalty` for each sample. It solves the smaller of two systems."""
    y, is_wide = y - y.mean(), x.shape[1] > len(x)
    gram = x @ x.T if is_wide else x.T @ x
    gram.diagonal().add_(penalty * len(x))
    return x.T @ torch.linalg.solve(gram, y) if is_wide else torch.linalg.solve(gram, x.T @ y)
