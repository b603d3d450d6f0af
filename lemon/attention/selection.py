"""Give a network the features that it was trained on, whatever else there is."""

from dataclasses import replace

from jaxtyping import Float
from torch import Tensor

from lemon.attention.features import Features, columns
from lemon.attention.graph import Graph


class Selection:
    """Picks the `wanted` features by name, out of those that are `present` in `holder`."""

    def __init__(self, present: Features, wanted: Features, holder: str) -> None:
        self.agrees = (present.heads, present.tokens) == (wanted.heads, wanted.tokens)
        self.heads = columns(present.heads, wanted.heads, holder)
        self.tokens = columns(present.tokens, wanted.tokens, holder)
        self.statistics = columns(present.statistics, wanted.statistics, holder)

    def graph(self, graph: Graph) -> Graph:
        if self.agrees:
            return graph
        heads, tokens = graph.heads[..., self.heads], graph.tokens[..., self.tokens]
        return replace(graph, heads=heads, tokens=tokens)

    def signature(self, signature: Float[Tensor, "*grid head_feature statistic"]) -> Tensor:
        return signature[..., self.heads, :][..., self.statistics]
