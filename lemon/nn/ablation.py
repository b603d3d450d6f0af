"""Blank the input that a network is `without`."""

from dataclasses import replace

import torch
from torch import Tensor

from lemon.attention.features import OPENINGS, PROBABILITIES
from lemon.attention.graph import Graph
from lemon.nn.config import NetworkConfig

CONFIDENCE = PROBABILITIES + OPENINGS


def ablate_graph(graph: Graph, config: NetworkConfig) -> Graph:
    if config.without in ("attention", "llm"):
        tokens = _blanked(graph.tokens, config.features.tokens, ("injected",))
        graph = replace(graph.map_heads(torch.zeros_like), tokens=tokens)
    if config.without == "response-edges":
        graph = replace(graph, edge_weight=torch.zeros_like(graph.edge_weight))
    if config.without in ("probabilities", "llm"):
        graph = replace(graph, tokens=_blanked(graph.tokens, config.features.tokens, CONFIDENCE))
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
            return _blanked(signature, statistics or config.features.statistics, CONFIDENCE)
    return signature


def _blanked(x: Tensor, names: tuple[str, ...], blank: tuple[str, ...]) -> Tensor:
    return x.masked_fill(torch.tensor([name in blank for name in names], device=x.device), 0)
