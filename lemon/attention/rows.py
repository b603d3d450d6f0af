"""Recompute the last few rows of a layer's attention map from its queries and keys."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from jaxtyping import Float, Shaped
from torch import Tensor
from torch.nn.functional import pad


class AttentionCall(NamedTuple):
    """What one layer gave its attention kernel."""

    query: Float[Tensor, "batch head query dim"]
    key: Float[Tensor, "batch key_head key dim"]
    mask: Shaped[Tensor, "#batch #head query key"] | None
    """Boolean or additive. None means causal."""
    scaling: float | None
    weights: Float[Tensor, "batch head query key"] | None
    """The map itself, which only an eager kernel returns."""
    output: Float[Tensor, "batch query head value_dim"] | None = None
    """What the kernel returned."""

    def last(self, count: int) -> "AttentionCall":
        """The part of the call that concerns its last queries. It keeps no other query alive."""
        if self.query.shape[2] == count:
            return self._replace(output=None)
        query, mask, weights = (
            None if tensor is None else tensor[:, :, -count:].clone()
            for tensor in (self.query, self.mask, self.weights)
        )
        return AttentionCall(query, self.key, mask, self.scaling, weights)  # type: ignore[arg-type]


def attention_rows(
    calls: Sequence[AttentionCall], length: int, device: torch.device
) -> Float[Tensor, "batch layer head token position"]:
    """The rows, in float32, of queries that end a sequence of `length` positions.

    Column i is position i whatever the cache: a static cache passes keys beyond the end, and a
    sliding one has dropped the first.
    """

    def stacked(layers: list[Tensor], fill: float) -> Tensor:
        layers = [x if x.shape[3] == length else _aligned(x, length, fill) for x in layers]
        if len(layers) == 1:
            return layers[0][:, None].to(device)
        return torch.stack([x.to(device) for x in layers], dim=1)

    if weights := [call.weights for call in calls if call.weights is not None]:
        return stacked(weights, 0.0).to(torch.float32, copy=True)
    return stacked([_logits(call, length) for call in calls], -torch.inf).softmax(-1)


def _aligned(x: Tensor, length: int, fill: float) -> Tensor:
    return pad(x[..., :length], (max(0, length - x.shape[3]), 0), value=fill)


def _logits(call: AttentionCall, length: int) -> Float[Tensor, "batch head token key"]:
    batch, heads, count, dim = call.query.shape
    # Heads that share a key head become extra rows of one product, so keys are never repeated.
    key = call.key.flatten(0, 1).float()
    query = call.query.reshape(len(key), -1, dim).float() * (call.scaling or dim**-0.5)
    logits = query.bmm(key.mT).view(batch, heads, count, -1)
    if (mask := call.mask) is not None:
        logits += torch.where(mask, 0.0, -torch.inf) if mask.dtype == torch.bool else mask
    elif count > 1:
        logits[..., length - count : length] += logits.new_full((count, count), -torch.inf).triu(1)
    return logits
