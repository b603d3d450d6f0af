from datetime import datetime
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from lemon.llm.encoder import Encoder
from lemon.signature.cache import Probing
from lemon.signature.probes import probes
from lemon.signature.statistics import MIN_SPREAD, signature_of
from tests import tiny
from tests.nn.symmetry import random_graph


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path))
    return tmp_path / "lemon"


def signed(model, tokenizer):
    """The signature, and how many forward passes it took."""
    passes = []
    with model.register_forward_hook(lambda *_: passes.append(1)):
        return Probing(model, Encoder(tokenizer), 3).signature, len(passes)


def test_statistics_are_moments_and_correlations():
    graph = random_graph(tokens=400).map(lambda tensor: tensor[:1])
    level = np.log(graph.heads[0, :, 3, 2, 5].numpy() + 1e-3) / 2 + 2
    shrink = level.std() / (level.std() + MIN_SPREAD)
    correlations = [
        np.corrcoef(level, np.log1p(x))[0, 1] for x in graph.tokens[0].numpy().T[[0, 1, 4, 5]]
    ]
    expected = [level.mean(), level.std() + MIN_SPREAD, *(shrink * r for r in correlations)]
    found = signature_of([graph.window(0, 150), graph.window(150, 400)])[3, 2, 5]
    assert found.tolist() == pytest.approx(expected, rel=0.01)


def test_the_same_weights_are_probed_once(tokenizer):
    first, passes = signed(tiny.llm(), tokenizer)
    again, later_passes = signed(tiny.llm(), tokenizer)
    assert torch.equal(first, again)
    assert passes > 8 > later_passes


@pytest.mark.parametrize("weight", ["layers.0.self_attn.q_proj", "layers.2.mlp.down_proj"])
def test_a_fine_tuned_llm_with_its_parents_name_gets_its_own(tokenizer, weight, cache):
    parent, child = tiny.llm(), tiny.llm()
    child.model.get_submodule(weight).weight.data[0] += 1e-2
    inherited, own = signed(parent, tokenizer)[0], signed(child, tokenizer)[0]
    assert not torch.equal(inherited, own)
    assert len(list(cache.iterdir())) == 2


def test_weights_that_a_few_tokens_never_reach_count_too(tokenizer):
    parent, child = tiny.llm(), tiny.llm()
    [(prompt, [(response, _), _], _), *_] = probes(parent, Encoder(tokenizer))
    others = sorted(set(range(tiny.VOCABULARY)) - {*prompt[-8:], *response[:8]})
    child.model.embed_tokens.weight.data[others] *= -1
    assert not torch.equal(signed(parent, tokenizer)[0], signed(child, tokenizer)[0])


def test_another_template_gets_its_own(tokenizer):
    plain, chat = (signed(tiny.llm(), t)[0] for t in (tokenizer, tiny.tokenizer(tiny.CHATML)))
    assert not torch.equal(plain, chat)


def test_a_damaged_or_unwritable_cache_only_costs_time(tokenizer, cache):
    expected, _ = signed(tiny.llm(), tokenizer)
    [file] = cache.iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    assert torch.equal(signed(tiny.llm(), tokenizer)[0], expected)
    file.unlink()
    cache.rmdir()
    cache.write_text("A file where the folder should be.")
    assert torch.equal(signed(tiny.llm(), tokenizer)[0], expected)


def test_a_cached_signature_with_zeroed_bytes_is_computed_again(tokenizer, cache):
    expected, _ = signed(tiny.llm(), tokenizer)
    [file] = cache.iterdir()
    whole = file.read_bytes()
    for start in (0, 16, len(whole) // 2, len(whole) - 16):
        file.write_bytes(whole[:start] + bytes(16) + whole[start + 16 :])
        assert torch.equal(signed(tiny.llm(), tokenizer)[0], expected)
        assert file.read_bytes() == whole


def test_a_template_that_prints_the_date_is_not_probed_again_tomorrow(cache, monkeypatch):
    dated = tiny.tokenizer("Today is {{ strftime_now('%d %B %Y') }}." + tiny.CHATML)
    for day in (1, 2):
        clock = SimpleNamespace(now=partial(datetime, 2031, 5, day))
        monkeypatch.setattr("transformers.utils.chat_template_utils.datetime", clock)
        assert f"0{day} May" in dated.apply_chat_template([{"role": "user"}], tokenize=False)
        signed(tiny.llm(), dated)
    assert len(list(cache.iterdir())) == 1


def test_an_llm_with_a_context_shorter_than_the_probes(tokenizer):
    model = tiny.llm("gpt2", max_position_embeddings=32)
    report = tiny.monitor("lemon-signature").attach(model, tokenizer).score("Anna", " lives")
    assert 0 < report.score < 1


def test_attaching_leaves_the_random_state_alone(tokenizer):
    monitor, model = tiny.monitor("lemon-signature"), tiny.llm()
    state = torch.get_rng_state()
    monitor.attach(model, tokenizer)
    assert torch.equal(torch.get_rng_state(), state)
