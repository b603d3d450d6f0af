"""How an answer may begin: the first token's probability, summed over groups of tokens."""

from dataclasses import replace
from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor

from lemon.attention.features import TOKEN_FEATURES
from lemon.attention.graph import Graph


class Openings(NamedTuple):
    """The tokens with which an answer would begin if its first word were one of these."""

    own: list[tuple[int, int]]
    """Each node in which a word starts, with each token that opens that word."""
    system: list[int]
    refusals: list[int]

    def added(self, graph: Graph, logits: Float[Tensor, " vocabulary"]) -> Graph:
        """One prompt's graph, with the features `OPENINGS` from the first token's `logits`."""
        last, groups = len(graph) - 1, enumerate((self.system, self.refusals), start=1)
        places = [(node, 0, token) for node, token in self.own]
        places += [(last, column, token) for column, tokens in groups for token in tokens]
        # An LLM may read tokens, such as an image's, that it cannot write.
        places = [place for place in places if place[2] < len(logits)]
        features = graph.tokens.clone()
        node, column, token = features.new_tensor(places, dtype=torch.long).view(-1, 3).T
        probs = logits.to(features.device, torch.float32).softmax(-1)
        features[0].index_put_((node, len(TOKEN_FEATURES) + column), probs[token], accumulate=True)
        return replace(graph, tokens=features)
