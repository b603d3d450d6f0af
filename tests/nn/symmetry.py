"""The checks that every layer shares. Tensors are (batch, token, layer, head, ...)."""

import torch

from lemon.attention.features import HEAD_FEATURES, STATISTICS, TOKEN_FEATURES
from lemon.attention.graph import Graph
from lemon.nn.cache import Cache


def random_graph(tokens=9, layers=5, heads=4, seed=0):
    torch.manual_seed(seed)
    shape = (2, tokens, layers, heads)
    lag = (torch.rand(*shape, 2) * (torch.arange(tokens) + 1).view(-1, 1, 1, 1)).long()
    features = torch.rand(*shape, len(HEAD_FEATURES)) ** 4
    weight, own = torch.rand(*shape, 2) * (lag > 0), torch.rand(2, tokens, len(TOKEN_FEATURES))
    return Graph(features, weight, lag, torch.randint(1, 30, (*shape, 1)), own)


def random_signature(graph):
    """One per batch row."""
    generator = torch.Generator().manual_seed(0)
    shape = (len(graph.heads), *graph.heads.shape[2:], len(STATISTICS))
    return torch.rand(shape, generator=generator) + 0.1


def relabeling(layers, heads, seed):
    """A random element of the wreath product, as a function on tensors."""
    generator = torch.Generator().manual_seed(seed)
    orders = torch.stack([torch.randperm(heads, generator=generator) for _ in range(layers)])
    return lambda x: x[:, :, torch.arange(layers)[:, None], orders].roll(seed + 1, dims=2)


def assert_equivariant(function, *inputs):
    for seed in range(3):
        act = relabeling(*inputs[0].shape[2:4], seed)
        torch.testing.assert_close(
            function(*map(act, inputs), Cache()),
            act(function(*inputs, Cache())),
            atol=1e-5,
            rtol=1e-5,
        )


def assert_causal(function, *inputs):
    """Later tokens change nothing earlier, and pieces fed through a cache give the whole."""
    whole = function(*inputs, Cache())
    changed = [torch.cat([x[:, :5], x[:, 5:].flip(0)], dim=1) for x in inputs]
    other = function(*changed, Cache())
    torch.testing.assert_close(other[:, :5], whole[:, :5])
    assert not torch.allclose(other[:, 5:], whole[:, 5:])

    cache, pieces = Cache(), []
    for start, stop in [(0, 1), (1, 2), (2, 5), (5, 6), (6, 9)]:
        cache.length = start
        pieces.append(function(*(x[:, start:stop] for x in inputs), cache))
    torch.testing.assert_close(torch.cat(pieces, dim=1), whole, atol=1e-5, rtol=1e-5)
