from dataclasses import replace

import pytest
import torch

from lemon.attention.features import BUILT
from lemon.attention.graph import Graph
from lemon.attention.levels import head_levels
from lemon.nn.readout import Readout
from lemon.scorer import Scorer
from tests import tiny
from tests.nn.symmetry import assert_causal, random_graph, random_signature, relabeling


@pytest.fixture(params=["lemon", "lemon-per-head", "lemon-signature"])
def network(request):
    return tiny.monitor(request.param).network.requires_grad_(False)


def logits(network, graph, move=lambda x: x, signature=None, cache=None):
    """An LLM's signature moves with its heads."""
    if network.config.signatures:
        signature = random_signature(graph) if signature is None else signature
        network = network.bind(move(signature[:, None])[:, 0])
    return network(graph.map_heads(move), cache)


@pytest.mark.parametrize(("layers", "heads"), [(1, 1), (2, 7), (5, 4), (12, 3)])
def test_one_set_of_weights_is_invariant_at_any_shape(network, layers, heads):
    graph = random_graph(layers=layers, heads=heads)
    for seed in range(3):
        moved = logits(network, graph, relabeling(layers, heads, seed))
        torch.testing.assert_close(moved, logits(network, graph), atol=1e-4, rtol=1e-4)


def test_reading_a_few_layers_by_signature_is_invariant_too():
    monitor, graph = replace(tiny.monitor("lemon-signature"), max_layers=4), random_graph(layers=12)
    signature = random_signature(graph)[:1, None]
    plain = Scorer(monitor, 12, lambda: signature[0, 0])
    for seed in range(5):
        move = relabeling(12, 4, seed)
        moved = Scorer(monitor, 12, lambda move=move: move(signature)[0, 0])
        assert moved.layers == sorted((layer + seed + 1) % 12 for layer in plain.layers)
        torch.testing.assert_close(moved.scores(graph.map_heads(move)), plain.scores(graph))


def swap_two_heads_between_layers(x):
    x = x.clone()
    x[:, :, [0, 2], 0] = x[:, :, [2, 0], 0]
    return x


@pytest.mark.parametrize(
    "move", [swap_two_heads_between_layers, lambda x: x[:, :, [2, 1, 0, 3, 4]]]
)
def test_relabelings_outside_the_group_change_the_score(network, move):
    graph = random_graph()
    assert (logits(network, graph, move) - logits(network, graph)).abs().max() > 1e-3


def test_later_tokens_never_change_earlier_scores(network):
    def function(*inputs):
        return logits(network, Graph(*inputs[:-1]), cache=inputs[-1])

    assert_causal(function, *random_graph().tensors())


def test_every_parameter_learns(network):
    logits(network.requires_grad_(True), random_graph()).square().sum().backward()
    assert [name for name, weight in network.named_parameters() if not weight.grad.any()] == []


def test_the_projection_follows_its_formula():
    graph, readout = random_graph(), Readout(16, BUILT)
    signature, levels = random_signature(graph), head_levels(graph)
    shares, weights = readout.roles(signature)
    standard = (levels - signature[:, None, ..., 0]) / signature[:, None, ..., 1]
    expected = torch.einsum("blhk,blhkf,btlhf->btk", shares, weights, standard)
    torch.testing.assert_close(readout(signature)(levels), expected)
    torch.testing.assert_close(shares.sum((1, 2)), torch.ones(2, 16))


def change(part, graph):
    """Arguments of `logits` that differ from the usual ones in `part` alone."""
    other, signature = random_graph(seed=1), random_signature(graph)
    signature[..., 2:4] *= -1
    probabilities = torch.cat([other.tokens[..., :2], graph.tokens[..., 2:]], dim=-1)
    return {
        "layer-path": {"graph": graph, "move": lambda x: x[:, :, [2, 1, 0, 3, 4]]},
        "response-edges": {"graph": replace(other, heads=graph.heads, tokens=graph.tokens)},
        "probabilities": {"graph": replace(graph, tokens=probabilities), "signature": signature},
        "signatures": {"graph": graph, "signature": signature + 1},
        "attention": {"graph": replace(other, tokens=graph.tokens), "signature": signature + 1},
    }[part]


@pytest.mark.parametrize(
    ("method", "part"),
    [
        *(("lemon", part) for part in ("layer-path", "response-edges", "probabilities")),
        *(
            ("lemon-signature", p)
            for p in ("layer-path", "probabilities", "signatures", "attention")
        ),
    ],
)
def test_an_ablation_is_blind_to_its_part(method, part):
    graph = random_graph()
    for name, blind in ((method, False), (f"{method}-without-{part}", True)):
        network = tiny.monitor(name).network
        moved = (logits(network, **change(part, graph)) - logits(network, graph)).abs().max()
        assert (moved < 1e-4) == blind
