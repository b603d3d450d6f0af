"""Read one number for each token from what the heads of a few layers put out."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor


class Direction(NamedTuple):
    """It gives the feature `injected`. Without `weights`, the outputs themselves take its place."""

    layers: Sequence[int]
    weights: Float[Tensor, " weight"] | None = None
    """One for each number of the layers' outputs, and last a bias."""

    def read(self, outputs: Sequence[Tensor]) -> Float[Tensor, "batch query reading"]:
        """From each layer's output, whose axes are batch, query, head and dim."""
        flat = [x.flatten(2) for x in outputs]
        if self.weights is None:
            return torch.cat([x.to(flat[0].device, torch.float32) for x in flat], dim=-1)
        *parts, bias = self.weights.split([*(x.shape[-1] for x in flat), 1])
        with torch.autocast(bias.device.type, enabled=False):
            # One layer at a time, because a long prompt's float32 copies take gigabytes.
            terms = (x.to(part) @ part[:, None] for x, part in zip(flat, parts, strict=True))
            return sum(terms, bias)
