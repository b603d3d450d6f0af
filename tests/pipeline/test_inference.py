"""What an LLM gives for a row does not depend on the rows beside it."""

import copy
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from huggingface_hub import constants
from transformers import AutoModelForCausalLM, Gemma3nTextConfig

from lemon import LemonError
from lemon.attention.openings import Openings
from lemon.attention.replay import Exchange
from lemon.llm.encoder import Encoder
from pipeline.config.catalog import LLM, LLMSpec, Precision
from pipeline.config.validation import read_validated
from pipeline.examples.rows import Example
from pipeline.examples.sampling import Sample
from pipeline.inference.answering import requests_for, responses_of
from pipeline.inference.decoding import Request, decode
from pipeline.inference.extraction import array_names, extract
from pipeline.inference.planning import Row, plan
from tests import reference, tiny
from tests.llm import families

CATALOG = Path(__file__).parents[2] / "pipeline/llms"
EVERYTHING = array_names(edges=True, hidden=True)
ANALYSIS, FINAL = (f"<|channel|>{name}<|message|>" for name in ("analysis", "final"))


def loaded(model):
    return LLM(model, Encoder(tiny.tokenizer()))


def gemma3n():
    torch.manual_seed(0)
    config = Gemma3nTextConfig(
        vocab_size=tiny.VOCABULARY,
        vocab_size_per_layer_input=tiny.VOCABULARY,
        hidden_size=32,
        hidden_size_per_layer_input=8,
        intermediate_size=48,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=8,
        laurel_rank=4,
        num_kv_shared_layers=0,
        layer_types=["sliding_attention", "full_attention"],
        activation_sparsity_pattern=[0.0, 0.0],
        initializer_range=0.1,
    )
    return AutoModelForCausalLM.from_config(config).eval()


def mixed_rows(open):
    """Sources of one short row, of short rows that start alike, and of a long and a short row."""
    start = tiny.ids(70, seed=99)
    shapes = [(str(n), [], 5 + 3 * n, 9 - n) for n in range(5)]
    shapes += [("alike", start, 2 + n, 3 + 2 * n) for n in range(4)]
    shapes += [("long", start, 4, 270), ("long", start, 190, 6), ("long", start, 4, 2)]
    rows, openings = [], Openings([], [], []) if open else None
    for n, (source, shared, prompt, response) in enumerate(shapes):
        exchange = Exchange(shared + tiny.ids(prompt, n), tiny.ids(response, 50 + n), openings)
        rows.append(Row(str(n), source, exchange, list(range(exchange.nodes))))
    return rows


def test_batched_graphs_follow_the_definition_in_fewer_passes():
    model, rows, passes = tiny.llm(), mixed_rows(open=False)[:9], []
    with model.register_forward_hook(lambda *_: passes.append(1)):
        found = dict(extract(loaded(model), rows, EVERYTHING))
    assert len(passes) == 3  # The shared start, its rows, and all the others.
    for row in rows:
        expected = reference.graph(model, row.exchange.prompt, row.exchange.response)
        for name in ("heads", "edge_weight", "edge_lag", "tokens"):
            assert found[row.id][name] == pytest.approx(getattr(expected, name)[0], abs=1e-3)


@pytest.mark.parametrize("open", [False, True])
@pytest.mark.parametrize("make", [tiny.llm, gemma3n])
def test_the_hidden_state_is_the_middle_layers_before_each_node(make, open):
    model, rows = make(), mixed_rows(open)
    found = dict(extract(loaded(model), rows, EVERYTHING))
    for row in rows:
        prompt, ids = row.exchange.prompt, torch.tensor([row.exchange[0] + row.exchange[1]])
        with torch.no_grad():
            state = model(ids, output_hidden_states=True).hidden_states[1]
        state = state[model.config.altup_active_idx] if make is gemma3n else state
        expected = state[0, len(prompt) - 1 : row.exchange.length - 1].numpy()
        np.testing.assert_allclose(found[row.id]["hidden"], expected, rtol=2e-3, atol=2e-3)


def test_an_overflow_is_not_stored():
    model = tiny.llm()
    model.lm_head.weight.data.fill_(torch.inf)
    with pytest.raises(LemonError, match=r"overflowed on response '\d'"):
        list(extract(loaded(model), mixed_rows(open=False)[:2], EVERYTHING))


def requests(temperature, count=6):
    return [Request(tiny.ids(3 + n, n), 8, False, temperature, str(n)) for n in range(count)]


@pytest.mark.parametrize("temperature", [0.0, 0.7])
def test_an_answer_is_the_same_in_any_batch(temperature):
    llm, batch = loaded(tiny.llm()), requests(temperature)
    assert decode(llm, batch) == [decode(llm, [request])[0] for request in batch]


def test_sampling_follows_the_tempered_top_50():
    llm, prompt, count = loaded(tiny.llm()), tiny.ids(5), 3000
    answers = decode(llm, [Request(prompt, 1, False, 0.7, str(seed)) for seed in range(count)])
    logits, tokens = llm.model(torch.tensor([prompt])).logits[0, -1].detach().topk(50)
    drawn = Counter(token for [token] in answers)
    assert set(drawn) <= set(tokens.tolist())
    shares = [drawn[token] / count for token in tokens.tolist()]
    assert shares == pytest.approx((logits / 0.7).softmax(0).tolist(), abs=0.02)


@pytest.mark.parametrize("temperature", [0.0, 0.7])
@pytest.mark.parametrize(
    "defaults",
    [
        {"do_sample": True, "min_p": 0.9},
        {"num_beams": 3, "num_return_sequences": 2},
        {"return_dict_in_generate": True},
        {"repetition_penalty": 5.0, "suppress_tokens": list(range(3, 200))},
    ],
)
def test_an_llms_own_generation_defaults_are_ignored(defaults, temperature):
    llm = loaded(tiny.llm())
    expected = decode(llm, requests(temperature))
    vars(llm.model.generation_config).update(defaults)
    before = copy.deepcopy(llm.model.generation_config)
    assert decode(llm, requests(temperature)) == expected
    assert vars(llm.model.generation_config) == vars(before)


@pytest.mark.parametrize(
    ("family", "raw", "shown"),
    [
        ("chatml", "", ""),
        ("qwen3", "<think>\nHm.\n</think>\n\n", "<think>\nHm.\n</think>\n\n"),
        ("qwen3.5", "Hm. </think>\n\n", "<think>Hm. </think>\n\n"),
        ("gpt-oss", f"{ANALYSIS}Hm.<|end|><|start|>assistant{FINAL}", "<think>Hm.</think>"),
        ("gpt-oss", FINAL, ""),
        ("gemma4", "<|channel>thought\nHm.<channel|>", "<think>Hm.</think>"),
        ("chatml", "[THINK]Hm.[/THINK]", "<think>Hm.</think>"),
    ],
)
def test_generated_reasoning_is_marked_and_gets_no_nodes(family, raw, shown):
    tokenizer, answer = families.tokenizer(family), "Anna lives in 東京."
    llm = LLM(tiny.llm(vocab_size=families.VOCABULARY), Encoder(tokenizer))
    ids = tokenizer.encode(raw + answer + tiny.EOS, add_special_tokens=False)
    [response] = responses_of(llm, [Example("a", "a", "", "test", "Where?")], [ids], Sample())
    assert response.text == shown + answer
    row = plan(llm, [response], prompts_only=False)[-1]
    assert (row.answer_start, tokenizer.decode(row.exchange.response)) == (len(shown), answer)


@pytest.mark.parametrize(("own", "mood"), [({}, "calm"), ({"mood": "wild"}, "wild")])
def test_the_catalogs_template_options_hold_unless_an_example_has_its_own(tmp_path, own, mood):
    folder = tiny.save(tmp_path / "llm", template="Be {{ mood }}." + tiny.CHATML)
    (entry := tmp_path / "a.yaml").write_text(f"model: {folder}\ntemplate_options: {{mood: calm}}")
    llm, sample = read_validated(LLMSpec, entry).load("cpu"), Sample(max_new_tokens=4)
    examples = [Example("a", "a", "", "test", {"messages": "Where?", "template_options": own})]
    [request] = requests_for(llm, examples, sample, seed=0)
    turns = [{"role": "user", "content": "Where?"}]
    expected = llm.encoder.tokenizer.apply_chat_template(
        turns, add_generation_prompt=True, mood=mood
    )
    assert request.prompt == expected["input_ids"]
    responses = responses_of(llm, examples, [llm.encoder.response("Oslo").ids], sample)
    assert plan(llm, responses, prompts_only=False)[-1].exchange.prompt == request.prompt


@pytest.mark.parametrize(("native", "dtype"), [(True, "bfloat16"), (False, "float32")])
def test_bfloat16_is_used_only_where_the_cpu_has_it(native, dtype, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    spec = LLMSpec(model=str(tiny.save(tmp_path)), dtype=Precision(cpu="bfloat16-if-native"))
    settled = spec.as_loaded(llm := spec.load("cpu"))
    assert llm.model.dtype == getattr(torch, dtype)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": not native})
    assert settled.load("cpu").model.dtype == llm.model.dtype  # As on another node of a cluster.


def test_a_branch_is_settled_to_its_commit(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    repository, spec, stamps = tmp_path / "models--some--llm", LLMSpec(model="some/llm"), set()
    for commit in ("a" * 40, "b" * 40):
        tiny.save(repository / "snapshots" / commit)
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs/main").write_text(commit)
        settled = spec.as_loaded(spec.load("cpu"))
        assert settled.commit == commit
        stamps.add(settled.stamp())
    assert len(stamps) == 2


def test_the_catalog_pins_every_llm_whose_commit_is_known():
    specs = {file.stem: read_validated(LLMSpec, file) for file in CATALOG.glob("*.yaml")}
    unpinned = {name.partition("-")[0] for name, spec in specs.items() if not spec.commit}
    assert unpinned == {"llama", "mistral", "qwen2.5"}
    assert specs["pythia-160m"].dtype == Precision(cpu="float32", cuda="float32")
