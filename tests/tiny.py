"""Random-weight LLMs of real architectures, a tokenizer for them, and an untrained monitor."""

import os

import torch
from tokenizers import (
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)
from transformers import AutoConfig, AutoModelForCausalLM, LlamaTokenizer, PreTrainedTokenizerFast

from lemon import Monitor
from lemon.nn.config import NetworkConfig
from lemon.trained import build_network
from pipeline.methods import METHODS

DEVICE = os.environ.get("LEMON_TEST_DEVICE", "cpu")
VOCABULARY = 320
WINDOW = 12
BOS, EOS, TURN = "<s>", "<|im_end|>", "<|im_start|>"
CHATML = (
    "{{ bos_token }}{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
TEXT = "Anna lives in Oslo and works as a baker. Ben is 41 years old. Where does Anna live?"

_GROUPED = {"num_key_value_heads": 2}
ARCHITECTURES = {
    "gpt2": {},
    "gpt_neox": {},
    "llama": _GROUPED,
    "mistral": _GROUPED | {"sliding_window": WINDOW},
    "qwen2": _GROUPED,
}
_OTHERS = {
    "lfm2": _GROUPED | {"layer_types": ["full_attention", "conv", "full_attention"]},
    "gemma2": _GROUPED | {"head_dim": 8, "sliding_window": WINDOW, "attn_logit_softcapping": 1.0},
    "bloom": {},
    "jamba": _GROUPED
    | {
        "attn_layer_period": 2,
        "attn_layer_offset": 1,
        "num_experts": 1,
    },
}
_EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 16}
_WINDOWED = _GROUPED | {"head_dim": 8, "sliding_window": WINDOW}
_OTHERS |= {
    "bamba": _GROUPED | {"attn_layer_indices": [1], "mamba_n_heads": 8, "mamba_d_state": 4},
    "deepseek_v4": _EXPERTS | {"head_dim": 16, "n_routed_experts": 4, "q_lora_rank": 8},
    "diffllama": _GROUPED,
    "gemma4_text": _WINDOWED
    | {
        "num_hidden_layers": 4,
        "num_kv_shared_layers": 2,
        "layer_types": ["sliding_attention", "full_attention"] * 2,
        "global_head_dim": 16,
        "vocab_size_per_layer_input": VOCABULARY,
        "hidden_size_per_layer_input": 8,
    },
    "gpt_oss": _WINDOWED | {"num_local_experts": 4, "num_experts_per_tok": 2},
    "granite_swa": _WINDOWED,
    "minimax": _GROUPED | {"num_local_experts": 2, "block_size": 8},
    "mixtral": _GROUPED | {"num_local_experts": 8, "num_experts_per_tok": 1},
    "recurrent_gemma": _GROUPED | {"attention_window_size": WINDOW, "lru_width": 32},
    "roberta": {"is_decoder": True, "pad_token_id": 1},
}


def llm(architecture="llama", seed=0, attention=None, **changes):
    settings = {
        "vocab_size": VOCABULARY,
        "hidden_size": 32,
        "intermediate_size": 48,
        "num_hidden_layers": 3,
        "num_attention_heads": 4,
        "max_position_embeddings": 1024,
        "initializer_range": 0.3,  # Attention far from uniform.
        "bos_token_id": 0,
        "eos_token_id": 1,
        "pad_token_id": None,
    }
    settings |= (ARCHITECTURES | _OTHERS)[architecture] | changes
    torch.manual_seed(seed)
    config = AutoConfig.for_model(architecture, **settings)
    return AutoModelForCausalLM.from_config(config, attn_implementation=attention).eval().to(DEVICE)


def tokenizer(template=None):
    """Byte-level and NFC-normalising, like Qwen's, and adding a BOS token, like Llama's."""
    backend = Tokenizer(models.BPE())
    backend.normalizer = normalizers.NFC()
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=VOCABULARY,
        special_tokens=[BOS, EOS, TURN],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator([TEXT, "The passage answers nothing else."], trainer)
    backend.post_processor = processors.TemplateProcessing(f"{BOS} $A", special_tokens=[(BOS, 0)])
    return PreTrainedTokenizerFast(
        tokenizer_object=backend, bos_token=BOS, eos_token=EOS, chat_template=template
    )


def sentencepiece(template=None, legacy=False):
    """Llama-2's kind: it adds a space at the start, and spells unknown characters in bytes."""
    pieces = [
        "<unk>",
        "<s>",
        "</s>",
        *(f"<0x{byte:02X}>" for byte in range(256)),
        *"▁aOslo",
        "▁a",
        "▁O",
    ]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    merges = [("▁", "a"), ("▁", "O")]
    return LlamaTokenizer(
        vocab=vocabulary, merges=merges, legacy=legacy, add_bos_token=True, chat_template=template
    )


def monitor(method="lemon"):
    """Its weights are scaled up, so that a small fault in the graph moves its scores."""
    torch.manual_seed(0)
    network = build_network(METHODS[method].shape(NetworkConfig(depth=2)))
    for parameter in network.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return Monitor(network.eval())


def ids(count, seed=0):
    """Few distinct tokens, so that n-grams repeat."""
    return torch.randint(3, 9, (count,), generator=torch.Generator().manual_seed(seed)).tolist()


def batch(ids):
    return torch.tensor([ids], device=DEVICE)


def save(folder, architecture="llama", seed=0, template=None, **changes):
    llm(architecture, seed, **changes).save_pretrained(folder)
    tokenizer(template).save_pretrained(folder)
    return folder
