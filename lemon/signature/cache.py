"""An LLM's signature, computed once and then read from disk."""

import hashlib
from contextlib import suppress
from pathlib import Path

from huggingface_hub import constants
from jaxtyping import Float
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor
from transformers import PreTrainedModel

from lemon.attention.replay import Exchange, replay
from lemon.files.atomic import write_atomically
from lemon.signature.probes import Probe, probes
from lemon.signature.statistics import STATISTICS, signature_of
from lemon.text import Encoder

FINGERPRINT_TOKENS = 8
"""Of a prompt, and as many of its response."""


def signature(
    model: PreTrainedModel, encoder: Encoder
) -> Float[Tensor, "layer head cell_feature statistic"]:
    texts = list(probes(model, encoder))
    path = Path(constants.HF_ASSETS_CACHE, "lemon", f"{_key(model, texts)}.safetensors")
    with suppress(OSError, SafetensorError):
        return load(path.read_bytes())["signature"].to(model.device)
    groups = ([Exchange(prompt, ids) for ids, _ in responses] for prompt, responses in texts)
    result = signature_of([graph for group in groups for graph in replay(model, group)])
    with suppress(OSError):  # A read-only home only costs time.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, save({"signature": result.cpu()}))
    return result


def _key(model: PreTrainedModel, texts: list[Probe]) -> str:
    """A digest of what the weights compute: every bit of the graph of a few tokens.

    Unlike a digest of the tensors, it is quick for any LLM, follows an adapter that is switched
    off, and works on weights that are quantised or offloaded.
    """
    prompt, ((response, _), *_) = texts[0]
    count = FINGERPRINT_TOKENS
    [graph] = replay(model, [Exchange(prompt[-count:], response[:count])])
    digest = hashlib.sha256(repr([STATISTICS, texts, model.config]).encode())
    digest.update(save({"cells": graph.cells.contiguous(), "tokens": graph.tokens}))
    return digest.hexdigest()
