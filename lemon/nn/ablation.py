"""Blank the input that a network is `without`."""

from dataclasses import replace

import torch
from torch import Tensor

from lemon.attention.features import OPENINGS, PROBABILITIES
from lemon.attention.graph import Graph
from lemon.nn.config import NetworkConfig


def ablate_graph(graph: Graph, config: NetworkConfig) -> Graph:
    if config.without in ("attention", "llm"):
        graph = graph.map_heads(torch.zeros_like)
    if config.without == "response-edges":
        graph = replace(graph, edge_weight=torch.zeros_like(graph.edge_weight))
    if config.without in ("probabilities", "llm"):
        graph = replace(graph, tokens=_no_probabilities(graph.tokens, config.features.tokens))
    return graph


def ablate_signature(
    signature: Tensor, config: NetworkConfig, statistics: tuple[str, ...] | None = None
) -> Tensor:
    match config.without:
        case "attention" | "signatures" | "llm":  # Every head alike: a spread of 1, and all else 0.
            blank = torch.zeros_like(signature)
            blank[..., 1] = 1
            return blank
        case "probabilities":
            return _no_probabilities(signature, statistics or config.features.statistics)
    return signature


def _no_probabilities(x: Tensor, names: tuple[str, ...]) -> Tensor:
    blank = [name in PROBABILITIES + OPENINGS for name in names]
    return x.masked_fill(torch.tensor(blank, device=x.device), 0)
