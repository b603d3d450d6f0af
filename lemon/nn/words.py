"""Mixing across the words of a claim, in both directions."""

import torch
from jaxtyping import Float, Int, Real
from torch import Tensor, nn

from lemon.nn.wreath import mlp

LARGEST = 30
"""Of the numbers that are exponentiated, so that float32 holds their sums."""


class CommonWords(nn.Module):
    """A learned vector for each of up to `count` words, and zeros for any other word."""

    WIDTH = 8
    known: Int[Tensor, " count"]
    """Their hashes in rising order, after a -1 for each unused place."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.register_buffer("known", torch.full((count,), -1))
        self.vectors = nn.Parameter(torch.zeros(count, self.WIDTH))

    def know(self, hashes: list[int]) -> None:
        self.known[len(self.known) - len(hashes) :] = self.known.new_tensor(sorted(hashes))

    def forward(self, hashes: Int[Tensor, " word"]) -> Float[Tensor, "word dim"]:
        places = torch.searchsorted(self.known, hashes).clamp(max=len(self.known) - 1)
        return (
            nn.functional.embedding(places, self.vectors) * (self.known[places] == hashes)[:, None]
        )


class WordMixer(nn.Module):
    """An MLP, then `depth` residual blocks in which no word sees another claim, then a linear map.

    x_i += A relu(B (h_i, h_i-1, h_i+1) + C (mean of h, logsumexp of h / 2)), where h = norm(x)

    The words of all claims lie end to end, so nothing is padded.
    """

    def __init__(self, inputs: int, width: int, outputs: int, depth: int) -> None:
        super().__init__()
        self.embed, self.out = mlp(inputs, width, width), nn.Linear(width, outputs)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(depth))

    def forward(
        self, x: Float[Tensor, "word dim"], claim: Int[Tensor, " word"]
    ) -> Float[Tensor, "word output"]:
        x, joined = self.embed(x), (claim[1:] == claim[:-1])[:, None]
        for block in self.blocks:
            x = x + block(x, claim, joined)
        return self.out(x)


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.out = nn.LayerNorm(width), nn.Linear(width, width)
        self.near, self.whole = nn.Linear(3 * width, width), nn.Linear(2 * width, width)

    def forward(self, x: Tensor, claim: Tensor, joined: Tensor) -> Tensor:
        h = self.norm(x)
        edge = torch.zeros_like(h[:1])
        before, after = torch.cat([edge, h[:-1] * joined]), torch.cat([h[1:] * joined, edge])
        whole = self.whole(torch.cat([mean_by(h, claim), logsumexp_by(h, claim) / 2], dim=-1))
        return self.out((self.near(torch.cat([h, before, after], dim=-1)) + whole[claim]).relu())


def sum_by(x: Float[Tensor, "item *dim"], group: Int[Tensor, " item"]) -> Tensor:
    """One row for each group. The groups are numbered in their order, and none is empty."""
    return x.new_zeros(int(group[-1]) + 1, *x.shape[1:]).index_add(0, group, x)


def mean_by(x: Float[Tensor, "item dim"], group: Int[Tensor, " item"]) -> Tensor:
    return sum_by(x, group) / group.bincount()[:, None]


def logsumexp_by(x: Float[Tensor, "item *dim"], group: Int[Tensor, " item"]) -> Tensor:
    return sum_by(x.clamp(-LARGEST, LARGEST).exp(), group).log()


def max_by(x: Real[Tensor, "item dim"], group: Int[Tensor, " item"]) -> Tensor:
    empty = x.new_zeros(int(group[-1]) + 1, x.shape[1])
    return empty.scatter_reduce(0, group[:, None].expand_as(x), x, "amax", include_self=False)
