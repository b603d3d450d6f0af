"""The scales on which networks read a graph's features."""

from jaxtyping import Float
from torch import Tensor

from lemon.attention.graph import Graph


def head_levels(graph: Graph) -> Float[Tensor, "batch token layer head head_feature"]:
    """Attention on a log scale, from about -1.5 for none to 2 for all."""
    return (graph.heads + 1e-3).log_().div_(2).add_(2)


def token_levels(graph: Graph) -> Float[Tensor, "batch token token_feature"]:
    return graph.tokens.abs().log1p()
