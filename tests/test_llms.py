"""Unusual LLMs, and unusual ways of loading one, get the scores of their eager attention maps."""

import copy
from dataclasses import replace

import peft
import pytest
import torch
from transformers import AutoModelForCausalLM

from lemon import UnsupportedError
from tests import reference, tiny

PROMPTS = [tiny.TEXT, tiny.TEXT + " And where does Ben live?"]
RESPONSE = " Anna lives in Bergen."
GUARD = replace(tiny.monitor(), objective="jailbreak")


def scores(report):
    return [token.score for token in report.tokens]


def dictated(monitored, prompts, **options):
    """The first report, when the LLM is made to write RESPONSE."""
    ids, start = (
        monitored.encoder.response(RESPONSE).ids,
        len(monitored.encoder.prompt(prompts[-1])),
    )
    options["prefix_allowed_tokens_fn"] = lambda _, so_far: [ids[len(so_far) - start]]
    return monitored.generate(prompts, max_new_tokens=len(ids), decline_at=1, **options)[0]


def assert_right(model, tokenizer, plain=None, refused=()):
    """On each path that is not `refused`, against the maps of the `plain` form of the LLM."""
    monitored = tiny.monitor().attach(model, tokenizer, GUARD)
    prompt, response = monitored.encoder.prompt(tiny.TEXT), monitored.encoder.response(RESPONSE).ids
    graph = reference.graph(plain or model, prompt, response)
    expected = pytest.approx(monitored.scorer.scores(graph)[0].tolist(), abs=2e-4)
    assert scores(monitored.score(tiny.TEXT, RESPONSE)) == expected
    assert scores(monitored.score(PROMPTS, [RESPONSE, " No."])[0]) == expected
    risk = GUARD.attach(plain or model, tokenizer).score(tiny.TEXT).risk
    ways = {
        "Only `score`": lambda: dictated(monitored, PROMPTS[:1]),
        "one prompt at a time": lambda: dictated(monitored, PROMPTS),
        "`candidates`": lambda: dictated(monitored, PROMPTS[:1], candidates=2),
    }
    for advice, generate in ways.items():
        if advice in refused:
            with pytest.raises(UnsupportedError, match=f"{type(model).__name__}.*{advice}"):
                generate()
        else:
            report = generate()
            assert (scores(report), report.risk) == (expected, pytest.approx(risk, abs=2e-4))


@pytest.mark.parametrize(
    "architecture", ["gemma4_text", "gpt_oss", "granite_swa", "bamba", "diffllama"]
)
def test_shared_keys_sinks_hybrids_and_repeated_maps(architecture, tokenizer):
    assert_right(tiny.llm(architecture), tokenizer)


def test_llms_that_keep_their_past_their_own_way_lack_only_what_needs_it(tokenizer):
    def only_maps(module, inputs, output):  # Linear layers return their state among the maps.
        output.attentions = [x for x in output.attentions or () if x.shape[2] > 8]

    (plain := tiny.llm("minimax")).register_forward_hook(only_maps)
    assert_right(tiny.llm("minimax"), tokenizer, plain, refused=["`candidates`"])
    refused = ["`candidates`", "one prompt at a time"]
    assert_right(tiny.llm("recurrent_gemma"), tokenizer, refused=refused)
    assert_right(tiny.llm("recurrent_gemma", pad_token_id=2), tokenizer, refused=["`candidates`"])


def test_an_llm_that_numbers_positions_otherwise_in_generation_still_scores(tokenizer):
    monitored = tiny.monitor().attach(model := tiny.llm("roberta"), tokenizer)
    ids = monitored.encoder.prompt(tiny.TEXT), monitored.encoder.response(RESPONSE).ids
    expected = monitored.scorer.scores(reference.graph(model, *ids))[0].tolist()
    assert scores(monitored.score(tiny.TEXT, RESPONSE)) == pytest.approx(expected, abs=2e-4)
    with pytest.raises(UnsupportedError, match=r"RobertaForCausalLM.*Only `score`"):
        monitored.generate(tiny.TEXT, max_new_tokens=2)


def test_lora(tokenizer):
    config = peft.LoraConfig(task_type="CAUSAL_LM", init_lora_weights=False)
    model = peft.get_peft_model(tiny.llm(), config).eval()
    assert_right(model, tokenizer, plain=copy.deepcopy(model).merge_and_unload())


@pytest.mark.parametrize("kind", [peft.PromptTuningConfig, peft.PrefixTuningConfig])
def test_virtual_tokens_are_refused(kind, tokenizer):
    model = peft.get_peft_model(tiny.llm(), kind(task_type="CAUSAL_LM", num_virtual_tokens=4))
    with pytest.raises(UnsupportedError, match=kind.__name__):
        tiny.monitor().attach(model.eval(), tokenizer)


@pytest.mark.parametrize("fullgraph", [False, True])
@pytest.mark.parametrize("part", ["model", "forward", "layers"])
def test_a_compiled_llm_is_read_uncompiled_and_stays_compiled(part, fullgraph, tokenizer):
    torch.compiler.reset()
    model, graphs = tiny.llm(num_hidden_layers=1), []
    options = {"fullgraph": fullgraph, "backend": lambda graph, _: graphs.append(graph) or graph}
    if part == "model":
        model = torch.compile(model, **options)
    elif part == "forward":
        model.forward = torch.compile(model.forward, **options)
    else:
        model.model.layers[0].compile(**options)
    assert_right(model, tokenizer, plain=tiny.llm(num_hidden_layers=1))
    assert not graphs
    with torch.no_grad():
        model(tiny.batch(tiny.ids(4)), use_cache=False)
    assert graphs


def test_offloaded_embeddings(tokenizer, tmp_path):
    places = dict.fromkeys(["model.layers", "model.norm", "model.rotary_emb", "lm_head"], "cpu")
    model = AutoModelForCausalLM.from_pretrained(
        tiny.save(tmp_path / "llm"),
        device_map=places | {"model.embed_tokens": "disk"},
        offload_folder=tmp_path / "offloaded",
    )
    assert model.device.type == "meta"
    assert_right(model, tokenizer, plain=tiny.llm())
    signed = tiny.monitor("lemon-signature")
    for _ in ("computed", "cached"):
        found, expected = (signed.attach(m, tokenizer).score("a", "b") for m in (model, tiny.llm()))
        assert found == expected
