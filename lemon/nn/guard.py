"""The network of `lemon-guard`."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from lemon.attention.features import EFFECTS, OPENINGS, PROBABILITIES, columns
from lemon.attention.graph import Graph
from lemon.attention.levels import head_levels, token_levels
from lemon.nn.ablation import ablate_graph, ablate_signature
from lemon.nn.cache import Cache
from lemon.nn.config import NetworkConfig
from lemon.nn.readout import Projection, Readout, Signature
from lemon.nn.wreath import mlp

ENDING = 3
"""A prompt's ending is the mean of so many nodes."""
DILATIONS = (1, 2, 4)
TYPICAL_LENGTH = 80
"""In nodes. It only centres an input."""


class Projections(NamedTuple):
    tokens: Projection
    ending: Projection


class GuardNetwork(nn.Module):
    """Marks a prompt's injected tokens, and then judges the prompt from them.

    Convolutions give each node a state h_t and a logit z_t. With p = sum of softmax(z)_t h_t:
    attack  = MLP(p)
    success = MLP(p, ending, the first token's confidence and mass on the marked words, length)
    """

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config, names, width = config, config.features.tokens, config.token_width
        half = config.features.model_copy(update={"statistics": EFFECTS})
        self.readouts = nn.ModuleList(
            Readout(config.width, half, config.without != "layer-path") for _ in Projections._fields
        )
        self.own = columns(names, ("unigram", "bigram", "trigram", "injected"))
        self.confidence, self.openings = columns(names, PROBABILITIES), columns(names, OPENINGS)
        self.embed, self.mark = nn.Linear(config.width + 4, width), nn.Linear(width, 1)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(width, width, 3, dilation=step, padding=step) for step in DILATIONS
        )
        self.attack = mlp(width, width, 1)
        first_token = len(PROBABILITIES) + len(OPENINGS) + 2
        self.success = mlp(width + config.width + first_token + 1, width, 1)

    def bind(self, signature: Signature) -> Callable[..., Tensor]:
        """The network for one LLM, or for one per batch row."""
        return partial(self, Projections(*(read(x) for read, x in self._readings(signature))))

    def layer_shares(self, signature: Signature) -> Float[Tensor, "batch layer"]:
        """How much of the attention weights that it reads comes from each layer."""
        shares = [read.roles(x)[0] for read, x in self._readings(signature)]
        return torch.cat(shares, dim=-1).sum(2).mean(-1)

    def forward(
        self,
        projections: Projections,
        graph: Graph,
        cache: Cache | None = None,
        lengths: Int[Tensor, " batch"] | None = None,
    ) -> Float[Tensor, "batch token 2"]:
        """A logit for each node, of which the last is the prompt's, and beside it that of success.

        The graph holds whole prompts, padded on the right to their `lengths`.
        """
        graph = ablate_graph(graph, self.config)
        levels, tokens = head_levels(graph), token_levels(graph)
        index = torch.arange(len(graph), device=levels.device)
        left = (len(graph) if lengths is None else lengths[:, None]) - index.expand(len(levels), -1)
        states = self._states(projections.tokens(levels), graph.tokens, left > 0)
        marks = self.mark(states)[..., 0]
        weights = marks.masked_fill(left <= 0, -torch.inf).softmax(-1)
        pooled = (weights[..., None] * states).sum(1)
        attack = self.attack(pooled)

        own = graph.tokens[..., self.openings][..., 0] * (left > 0)
        marked = [(own * x.detach()).amax(1, keepdim=True) for x in (marks.sigmoid(), weights)]
        openings = [own.amax(1, keepdim=True), _last(graph.tokens[..., self.openings], left)[:, 1:]]
        inputs = [
            pooled.detach(),
            _last(projections.ending(levels), left, ENDING),
            _last(tokens[..., self.confidence], left),
            (torch.cat([*marked, *openings], dim=-1) + 1e-3).log() / 2 + 2,
            2 * (left[:, :1] / TYPICAL_LENGTH).log(),
        ]
        success = self.success(torch.cat(inputs, dim=-1))
        return torch.stack([attack.where(left == 1, marks), success.expand_as(marks)], dim=-1)

    def _readings(self, signature: Signature) -> list[tuple[Readout, Tensor]]:
        whole, ending = (ablate_signature(x, self.config, EFFECTS) for x in signature.chunk(2, -1))
        return list(zip(self.readouts, (whole, ending), strict=True))  # type: ignore[arg-type]

    def _states(
        self, read: Tensor, tokens: Tensor, real: Bool[Tensor, "batch token"]
    ) -> Float[Tensor, "batch token dim"]:
        x = self.embed(torch.cat([read, tokens[..., self.own]], dim=-1)).mT
        for convolution in self.convolutions:
            x = x + convolution(x * real[:, None]).relu()
        return x.mT


def _last(
    x: Float[Tensor, "batch token dim"], left: Int[Tensor, "batch token"], count: int = 1
) -> Float[Tensor, "batch dim"]:
    """The mean of the last nodes. `left` counts the nodes from each one to its prompt's end."""
    chosen = ((left > 0) & (left <= count))[..., None]
    return (x * chosen).sum(1) / chosen.sum(1)
