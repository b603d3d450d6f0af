"""Compare each token with the response so far."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from lemon.nn.cache import Cache


class RunningMean(nn.Module):
    """y_t = (x_0 + ... + x_t) / (t + 1).

    Heads have no names, so a head's own average is what tells a copying head from a sink head,
    and an unusual token from a usual one.
    """

    def forward(
        self, x: Float[Tensor, "batch token *rest"], cache: Cache
    ) -> Float[Tensor, "batch token *rest"]:
        total = x.cumsum(1)
        if cache.length:
            total += cache.state[self]
        cache.state[self] = total[:, -1:]
        count = torch.arange(cache.length + 1, cache.length + 1 + x.shape[1], device=x.device)
        return total / count.view(-1, *[1] * (x.ndim - 2))
