"""The token graph: what a monitor knows of a response."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields

import torch
from jaxtyping import Float, Int
from torch import Tensor


@dataclass(frozen=True)
class Graph:
    """One node per response token, described by the attention row that predicted it.

    `heads`, the edges and `focus` have an entry for each head of each layer.
    """

    heads: Float[Tensor, "batch token layer head head_feature"]
    """The node and its edge from the supernode, which stands for the whole prompt."""
    edge_weight: Float[Tensor, "batch token layer head edge"]
    """The head's strongest attention to earlier response tokens; 0 for an unused slot."""
    edge_lag: Int[Tensor, "batch token layer head edge"]
    """How many tokens back each edge starts; 0 for an unused slot."""
    focus: Int[Tensor, "batch token layer head place"]
    """The prompt position that has the head's `peak`. An older store's last axis is empty."""
    tokens: Float[Tensor, "batch token token_feature"]
    """What belongs to no head: the LLM's confidence, and n-grams shared with the prompt."""

    def __len__(self) -> int:
        return self.tokens.shape[1]

    def tensors(self) -> Iterator[Tensor]:
        return (getattr(self, field.name) for field in fields(self))

    def map(self, function: Callable[[Tensor], Tensor]) -> "Graph":
        return Graph(*map(function, self.tensors()))

    def map_heads(self, function: Callable[[Tensor], Tensor]) -> "Graph":
        """Apply `function` to the tensors that have layer and head axes."""
        per_head = (self.heads, self.edge_weight, self.edge_lag, self.focus)
        heads, edge_weight, edge_lag, focus = map(function, per_head)
        return Graph(heads, edge_weight, edge_lag, focus, self.tokens)

    def window(self, start: int, stop: int) -> "Graph":
        return self.map(lambda tensor: tensor[:, start:stop])

    @classmethod
    def join(cls, graphs: Sequence["Graph"]) -> "Graph":
        """Concatenate along the token axis."""
        if len(graphs) == 1:
            return graphs[0]
        columns = zip(*(graph.tensors() for graph in graphs), strict=True)
        return cls(*(torch.cat(column, dim=1) for column in columns))
