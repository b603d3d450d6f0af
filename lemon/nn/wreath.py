"""The nonlinear map that is equivariant to the wreath product of head and layer relabelings."""

import torch
from jaxtyping import Float
from torch import Tensor, nn


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, outputs)
    )


class Wreath(nn.Module):
    """f_W(x)[l, h] = f_S(x[l])[h] + f_C(m)[l], where m[l] is the mean of x[l] over heads.

    Head path, shared by all layers:  f_S(x[l])[h] = A relu(B x[l, h] + C m[l])
    Layer path, a cyclic convolution: f_C(m)[l] = MLP(m[l - 1], m[l], m[l + 1])

    Heads are pooled by their mean and not their sum, so the scale does not depend on H.
    """

    def __init__(self, width: int, layer_path: bool = True) -> None:
        super().__init__()
        self.own = nn.Linear(width, width, bias=False)
        self.others = nn.Linear(width, width)
        self.out = nn.Linear(width, width, bias=False)
        self.layers = mlp(3 * width, width, width) if layer_path else None

    def forward(
        self, x: Float[Tensor, "*batch layer head dim"]
    ) -> Float[Tensor, "*batch layer head dim"]:
        mean = x.mean(-2, keepdim=True)
        head_path = self.out((self.own(x) + self.others(mean)).relu_())
        if self.layers is None:
            return head_path
        layer_path = self.layers(torch.cat([mean.roll(1, -3), mean, mean.roll(-1, -3)], dim=-1))
        return head_path + layer_path
