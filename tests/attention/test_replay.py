from itertools import pairwise

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from lemon import ContextError, UnsupportedError
from lemon.attention import batching, recording
from lemon.attention import replay as replay_module
from lemon.attention.batching import replay_many
from lemon.attention.graph import Graph
from lemon.attention.openings import Openings
from lemon.attention.replay import Exchange, IncrementalReplayer, replay
from tests import reference, tiny


@pytest.mark.parametrize("architecture", [*tiny.ARCHITECTURES, "lfm2", "gemma2", "jamba"])
def test_graphs_match_their_definition(architecture, monkeypatch):
    """Alone and with a shared prefix, in several blocks, and past any sliding window."""
    monkeypatch.setattr(replay_module, "BLOCK", 8)
    monkeypatch.setattr(recording, "BLOCK", 8)
    model = tiny.llm(architecture, attention="eager" if architecture == "gemma2" else None)
    passage = tiny.ids(20)
    exchanges = [
        Exchange(passage, tiny.ids(37, seed=1)),
        Exchange(passage, tiny.ids(1, seed=2)),
        Exchange(passage[:15] + tiny.ids(9, seed=3), tiny.ids(8, seed=4)),
    ]
    together = dict(replay_many(model, exchanges))
    for index, (exchange, shared) in enumerate(
        zip(exchanges, replay(model, exchanges), strict=True)
    ):
        expected = reference.graph(model, exchange.prompt, exchange.response)
        reference.assert_same_graph(shared, expected)
        reference.assert_same_graph(together[index], expected)
        reference.assert_same_graph(next(replay(model, [exchange])), expected)


@pytest.mark.parametrize("length", [257, 320, 333])
def test_the_focus_in_a_long_prompt_is_the_place_of_the_peak(length):
    model, prompt, response = tiny.llm("llama"), tiny.ids(length), tiny.ids(20, seed=1)
    [graph] = replay(model, [Exchange(prompt, response)])
    reference.assert_same_graph(graph, reference.graph(model, prompt, response))
    assert {0, (length - 1) // 64 - 1} < set((graph.focus // 64).unique().tolist())


@pytest.mark.parametrize("architecture", [*tiny.ARCHITECTURES, "gemma2", "jamba"])
def test_a_prompts_graph_ends_in_the_likeliest_token(architecture, monkeypatch):
    monkeypatch.setattr(recording, "BLOCK", 8)
    model = tiny.llm(architecture, attention="eager" if architecture == "gemma2" else None)
    openings = Openings([(0, 7), (0, 30)], system=[4, 5], refusals=[9, tiny.VOCABULARY])
    exchanges = [Exchange(tiny.ids(9), tiny.ids(n, n), openings) for n in (21, 0, 5)]
    for index, graph in replay_many(model, exchanges):
        system, later, _ = exchanges[index]
        first = reference.eager(model, system + later)[1][-1].softmax(-1)
        expected = reference.graph(model, system, [*later, int(first.argmax())])
        expected.tokens[0, 0, -4] = first[7] + first[30]
        expected.tokens[0, -1, -3:-1] = torch.stack([first[4] + first[5], first[9]])
        expected.tokens[:, :-1, :4] = 0
        reference.assert_same_graph(graph, expected)
        reference.assert_same_graph(next(replay(model, [exchanges[index]])), expected)


@pytest.mark.parametrize(
    "architecture", ["gpt2", "mistral", "gemma4_text", "lfm2", "jamba", "bamba", "recurrent_gemma"]
)
def test_a_response_replayed_in_pieces_has_the_same_graph(architecture):
    model, prompt, response = tiny.llm(architecture), tiny.ids(40), tiny.ids(20, seed=1)
    replayer = IncrementalReplayer(model, prompt)
    graphs = [replayer.extend(response[a:b]) for a, b in pairwise([0, 3, 4, 6, 19, 20])]
    reference.assert_same_graph(Graph.join(graphs), reference.graph(model, prompt, response))


@pytest.mark.parametrize(
    ("architecture", "passes"), [("llama", [40, 1, 2, 9]), ("jamba", [40, 1, 1, 1, 52])]
)
def test_pieces_go_on_from_the_cache_unless_a_hybrid_is_faster_afresh(architecture, passes):
    model, lengths = tiny.llm(architecture), []
    model.register_forward_pre_hook(lambda module, inputs: lengths.append(inputs[0].shape[1]))
    replayer = IncrementalReplayer(model, tiny.ids(40))
    for count in (1, 1, 2, 9):
        assert len(replayer.extend(tiny.ids(count))) == count
    assert lengths == passes
    with pytest.raises(ContextError, match="1053 tokens long"):
        replayer.extend(tiny.ids(1000))


def test_short_exchanges_share_passes_and_long_ones_their_prompt():
    model, shapes = tiny.llm(), []
    model.register_forward_pre_hook(lambda module, inputs: shapes.append(tuple(inputs[0].shape)))
    short = [Exchange([seed] * 90, tiny.ids(10, seed)) for seed in range(12)]
    long = [Exchange(tiny.ids(batching.SHORT), tiny.ids(5, seed)) for seed in range(2)]
    assert sorted(dict(replay_many(model, [long[0], *short, long[1]]))) == list(range(14))
    assert shapes == [(10, 99), (2, 99), (1, batching.SHORT - 1), (1, 5), (1, 5)]


def test_a_hybrid_uses_the_layers_that_have_attention():
    [graph] = replay(tiny.llm("lfm2"), [Exchange(tiny.ids(5), tiny.ids(4))])
    assert graph.heads.shape[1:4] == (4, 2, 4)


def test_a_shared_prompt_runs_once():
    model, lengths = tiny.llm(), []
    model.register_forward_pre_hook(lambda module, inputs: lengths.append(inputs[0].shape[1]))
    list(replay(model, [Exchange(tiny.ids(50), tiny.ids(5, seed)) for seed in range(3)]))
    assert lengths == [49, 5, 5, 5]


def test_an_llm_that_the_tap_cannot_see_is_named():
    with pytest.raises(UnsupportedError, match="BloomForCausalLM"):
        list(replay(tiny.llm("bloom"), [Exchange([3, 4], [5])]))


def test_too_long_an_exchange_names_both_lengths():
    with pytest.raises(ContextError, match=r"1030 tokens long.* 1024"):
        list(replay(tiny.llm("gpt2"), [Exchange(tiny.ids(1000), tiny.ids(30))]))


class LargestTensor(TorchDispatchMode):
    size = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        if isinstance(result, torch.Tensor):
            self.size = max(self.size, result.untyped_storage().nbytes())
        return result


def test_memory_grows_linearly_up_to_a_prompt_of_8000_tokens():
    model, sizes = tiny.llm(max_position_embeddings=8192), []
    for length in (2000, 8000):
        with LargestTensor() as largest:
            [graph] = replay(model, [Exchange(tiny.ids(length), tiny.ids(20))])
        assert graph.heads.isfinite().all()
        sizes.append(largest.size)
    assert 0 < sizes[1] <= 4.1 * sizes[0]
    assert sizes[1] < 8000 * 8000 / 4
