from dataclasses import replace

import pytest
import torch

from lemon.attention.features import GUARDED
from tests import tiny
from tests.nn.symmetry import random_graph, relabeling


@pytest.fixture
def inputs():
    graph = random_graph(tokens=20)
    graph = replace(graph, tokens=torch.rand(2, 20, len(GUARDED.tokens)))
    return graph, torch.rand(2, *graph.heads.shape[2:], len(GUARDED.statistics)) + 0.1


def test_it_is_invariant_to_relabelings(inputs):
    (graph, signature), network = inputs, tiny.monitor("lemon-guard").network
    expected = network.bind(signature)(graph)
    for seed in range(3):
        act = relabeling(*graph.heads.shape[2:4], seed)
        moved = graph.map_heads(act)
        torch.testing.assert_close(network.bind(act(signature[:, None])[:, 0])(moved), expected)
        assert not torch.allclose(network.bind(signature)(moved), expected, atol=1e-3)


@pytest.mark.parametrize("length", [1, 2, 11])
def test_padding_changes_nothing(inputs, length):
    (graph, signature), network = inputs, tiny.monitor("lemon-guard").network
    padded = network.bind(signature)(graph, lengths=torch.tensor([length, 20]))
    alone = network.bind(signature)(graph.window(0, length))
    torch.testing.assert_close(padded[0, :length], alone[0])


def test_without_attention_it_reads_no_head(inputs):
    (graph, signature), network = inputs, tiny.monitor("lemon-guard-without-attention").network
    tokens = torch.cat([graph.tokens[..., :-1], graph.tokens[..., -1:].flip(0)], dim=-1)
    other = network.bind(signature.flip(0))(
        replace(graph, heads=graph.heads.flip(0), tokens=tokens)
    )
    torch.testing.assert_close(other, network.bind(signature)(graph))
