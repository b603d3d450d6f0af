"""Follow the heads that copy from the prompt to the passage that a claim rests on."""

import re

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from lemon.attention.features import Features
from lemon.attention.graph import Graph
from lemon.claims.passages import Passages, split_question

POINTING_HEADS = 8
_HEADER = re.compile(r"(?i)\W*+(system|developer|user|assistant|model|tool|\w+:)?\W*+")


class Pointers:
    """The heads whose signatures show the most attention to the token that is being copied."""

    def __init__(
        self, signature: Float[Tensor, "layer head head_feature statistic"], features: Features
    ) -> None:
        copying = signature[:, :, features.heads.index("emitted"), 0].flatten()
        self.heads = copying.topk(min(POINTING_HEADS, len(copying))).indices
        self.peak = features.heads.index("peak")

    def __call__(self, graph: Graph) -> Float[Tensor, "batch token vote"]:
        """Where each of those heads looks, and then how strongly."""
        votes = torch.stack([graph.focus[..., 0], graph.heads[..., self.peak]], dim=2)
        return votes.flatten(3)[..., self.heads].flatten(2)


class Evidence:
    def __init__(self, passages: Passages) -> None:
        self.passages = passages
        # Neither a question nor a chat template's header supports anything.
        self.counts = [not _HEADER.fullmatch(split_question(x)[0]) for x in passages.texts]

    def of(self, votes: np.ndarray) -> str | None:
        """The passage with the most weight among the `votes` of a claim's tokens."""
        places, weights = (half.ravel() for half in np.hsplit(votes, 2))
        totals = np.bincount(self.passages.at(places), weights, len(self.counts)) * self.counts
        return self.passages.texts[totals.argmax()] if totals.any() else None
