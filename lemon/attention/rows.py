"""Recompute the last few rows of a layer's attention map from its queries and keys."""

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


def last_rows(
    call: AttentionCall, count: int, length: int
) -> Float[Tensor, "batch head token position"]:
    """The rows of the last `count` of a sequence's `length` positions, in float32.

    Column i is position i whatever the cache: a static cache passes keys beyond the end, and a
    sliding one has dropped the first.
    """
    if call.weights is None:
        rows = _logits(call, count, length).softmax(-1)
    else:
        rows = call.weights[:, :, -count:, :length].to(torch.float32, copy=True)
    dropped = length - rows.shape[-1]
    return pad(rows, (dropped, 0)) if dropped else rows


def _logits(call: AttentionCall, count: int, length: int) -> Float[Tensor, "batch head token key"]:
    batch, heads, _, dim = call.query.shape
    key = call.key[:, :, :length].float()
    query = call.query[:, :, -count:].float() * (call.scaling or dim**-0.5)
    # Heads that share a key head become extra rows of one product, so keys are never repeated.
    logits = (query.reshape(batch, key.shape[1], -1, dim) @ key.mT).view(batch, heads, count, -1)
    if call.mask is not None:
        mask = call.mask[:, :, -count:, :length]
        logits += torch.where(mask, 0.0, -torch.inf) if mask.dtype == torch.bool else mask
    elif count > 1:
        logits[..., -count:] += logits.new_full((count, count), -torch.inf).triu(1)
    return logits
