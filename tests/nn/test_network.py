import pytest
import torch

from lemon.attention.graph import Graph
from tests import tiny
from tests.nn.symmetry import assert_causal, random_graph, relabeling


@pytest.fixture(params=[False, True], ids=["lemon", "lemon-per-cell"])
def network(request):
    return tiny.monitor(per_cell=request.param).network.requires_grad_(False)


@pytest.mark.parametrize(("layers", "heads"), [(1, 1), (2, 7), (5, 4), (12, 3)])
def test_one_set_of_weights_is_invariant_at_any_shape(network, layers, heads):
    graph = random_graph(layers=layers, heads=heads)
    for seed in range(3):
        moved = graph.map_cells(relabeling(layers, heads, seed))
        torch.testing.assert_close(network(moved), network(graph), atol=1e-5, rtol=1e-5)


def swap_two_heads_between_layers(x):
    x = x.clone()
    x[:, :, [0, 2], 0] = x[:, :, [2, 0], 0]
    return x


@pytest.mark.parametrize(
    "move", [swap_two_heads_between_layers, lambda x: x[:, :, [2, 1, 0, 3, 4]]]
)
def test_relabelings_outside_the_group_change_the_score(network, move):
    graph = random_graph()
    assert (network(graph.map_cells(move)) - network(graph)).abs().max() > 1e-3


def test_later_tokens_never_change_earlier_scores(network):
    assert_causal(lambda *inputs: network(Graph(*inputs[:4]), inputs[4]), *random_graph().tensors())


def test_every_parameter_learns(network):
    network.requires_grad_(True)(random_graph()).square().sum().backward()
    assert [name for name, weight in network.named_parameters() if not weight.grad.any()] == []
