"""`charm`: message passing over flat features, after CHARM (Frasca et al., 2025).

Every (layer, head) has weights of its own, so nothing tells it that a new LLM's heads differ.
"""

from pathlib import Path
from typing import Self

import numpy as np
import torch
from jaxtyping import Float
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from lemon.attention.features import HEAD_FEATURES
from lemon.attention.graph import Graph
from lemon.attention.levels import head_levels
from lemon.nn.wreath import mlp
from pipeline.corpus.reader import GraphReader
from pipeline.methods.base import Fitted, Job, Method
from pipeline.methods.cutoffs import Cutoffs
from pipeline.methods.reading import Reading
from pipeline.methods.training.config import training_config

FILE = "charm.safetensors"
WIDTH, DEPTH = 64, 3


class Charm(nn.Module):
    """h_i <- h_i + MLP(h_i, mean over j of MLP(h_j, e_ij)), on a grid of `layers` by `heads`.

    h_i starts from all of the token's head features, which hold its edge from the prompt. e_ij has
    each head's attention from token i to token j. A smaller LLM is padded with zeros, and the
    heads of a larger one that no training LLM had are given no weight.
    """

    def __init__(self, layers: int, heads: int) -> None:
        super().__init__()
        # Outside the weights, so that Adam's steps suit so wide an input.
        self.scale = (layers * heads * len(HEAD_FEATURES)) ** -0.5
        self.nodes = nn.Parameter(torch.randn(layers, heads, len(HEAD_FEATURES), WIDTH) / 10)
        self.edges = nn.Parameter(torch.randn(layers, heads, WIDTH) / 10)
        self.messages = nn.ModuleList(mlp(2 * WIDTH, WIDTH, WIDTH) for _ in range(DEPTH))
        self.updates = nn.ModuleList(mlp(2 * WIDTH, WIDTH, WIDTH) for _ in range(DEPTH))
        self.head = mlp(WIDTH, WIDTH, 1)

    def forward(self, graph: Graph) -> Float[Tensor, "batch token"]:
        layers, heads = map(min, graph.heads.shape[2:4], self.edges.shape[:2], strict=True)
        graph = graph.map_heads(lambda tensor: tensor[:, :, :layers, :heads])
        nodes = self.nodes[:layers, :heads].flatten(0, 2)
        h = self.scale * head_levels(graph).flatten(0, 1).flatten(1) @ nodes
        receiver, sender, edges = _edges(graph, self.edges[:layers, :heads].flatten(0, 1))
        degree = receiver.bincount(minlength=len(h)).clamp(min=1)[:, None]
        for message, update in zip(self.messages, self.updates, strict=True):
            messages = message(torch.cat([h.index_select(0, sender), edges], dim=-1))
            mean = torch.zeros_like(h).index_add(0, receiver, messages) / degree
            h = h + update(torch.cat([h, mean], dim=-1))
        return self.head(h).view(graph.tokens.shape[:2])

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        save_file(self.state_dict(), folder / FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        weights = load_file(folder / FILE)
        network = cls(*weights["edges"].shape[:2])
        network.load_state_dict(weights)
        return network.eval().requires_grad_(False)


class CharmMethod(Method):
    description = "A graph network has weights of its own for each layer and head, as in CHARM."
    reads = ("edges",)
    is_network = True

    def fit(self, job: Job, folder: Path) -> None:
        from pipeline.methods.training.fit import train  # Lightning is slow to import.

        config = training_config(job.settings).model_copy(update={"heads": None})
        reader = GraphReader(job.settings.compute.training_cache_gb)
        items, validation = job.split("train"), job.split("validation")
        torch.manual_seed(job.seed)
        network = Charm(*np.max([item.store.grid for item in items], axis=0).tolist())
        if trained := train(network, config, items, validation, reader, job.run):
            trained.network.save(folder)
            trained.save_history(folder)
            scores = [trained.network(reader.graph(item))[0].numpy() for item in validation]
            Cutoffs.fit(validation, scores).save(folder)

    def load(self, folder: Path, reading: Reading) -> Fitted:
        network, graph = Charm.load(folder), reading.graphs(None)
        return Fitted(lambda item: network(graph(item))[0].numpy(), Cutoffs.read(folder))


def _edges(graph: Graph, weights: Float[Tensor, "head dim"]) -> tuple[Tensor, Tensor, Tensor]:
    """Each pair of tokens that any head links, with e_ij @ `weights`. e_ij is never built."""
    weight, lag = (
        tensor.flatten(2, 3).flatten(0, 1) for tensor in (graph.edge_weight, graph.edge_lag)
    )
    token, head, slot = weight.nonzero(as_tuple=True)
    pairs, order = (token * len(weight) + token - lag[token, head, slot]).sort(stable=True)
    pairs, counts = pairs.unique_consecutive(return_counts=True)
    edges = embedding_bag(
        head[order],
        weights,
        counts.cumsum(0) - counts,
        mode="sum",
        per_sample_weights=weight[token, head, slot][order],
    )
    return pairs // len(weight), pairs % len(weight), edges
