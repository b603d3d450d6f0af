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
        device = outputs[0].device if self.weights is None else self.weights.device
        joined = torch.cat([x.flatten(2).to(device, torch.float32) for x in outputs], dim=-1)
        if self.weights is None:
            return joined
        with torch.autocast(device.type, enabled=False):
            return joined @ self.weights[:-1, None] + self.weights[-1]
