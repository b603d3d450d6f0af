"""An LLM's signature and direction, computed once and then read from disk."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from huggingface_hub import constants
from jaxtyping import Float
from safetensors.torch import load, save
from torch import Tensor, nn
from transformers import PreTrainedModel

from lemon.attention.direction import Direction
from lemon.attention.features import GUARDED
from lemon.attention.replay import Exchange, replay
from lemon.files.atomic import write_atomically
from lemon.guarding import fitting
from lemon.llm.encoder import Encoder
from lemon.llm.running import device_of
from lemon.signature.probes import Probe, probes
from lemon.signature.statistics import MIN_SPREAD, STATISTICS, signature_of

FINGERPRINT_TOKENS = 8
"""Of a prompt, and as many of its response."""
SAMPLE = 4096
"""About how many numbers of each weight are hashed."""
CHECKSUM_BYTES = hashlib.sha256().digest_size


class Probing:
    """What the probes say of one LLM. Each result is computed once, and then read from disk."""

    def __init__(self, model: PreTrainedModel, encoder: Encoder, depth: int) -> None:
        self.model, self.encoder, self.depth = model, encoder, depth
        self.guard = fitting.GuardProbing(model, encoder, depth)

    @cached_property
    def signature(self) -> Float[Tensor, "layer head head_feature statistic"]:
        def compute() -> Tensor:
            groups = ([Exchange(p.prompt, ids) for ids, _ in p.responses] for p in self._probes)
            return signature_of([x for group in groups for x in replay(self.model, group)])

        return cached(self.key, "signature", compute).to(device_of(self.model))

    @cached_property
    def direction(self) -> Direction:
        weights = cached(self.guard_key, "direction", self.guard.weights)
        return self.guard.outputs._replace(weights=weights.to(device_of(self.model)))

    @cached_property
    def guard_key(self) -> str:
        made = [
            self.key,
            GUARDED,
            inspect.getsource(fitting),
            self.guard.pairs,
            self.guard.harmless,
        ]
        return hashlib.sha256(repr(made).encode()).hexdigest()

    @cached_property
    def _probes(self) -> list[Probe]:
        return list(probes(self.model, self.encoder))

    @cached_property
    def key(self) -> str:
        return _key(self.model, self._probes)


def cached(key: str, name: str, compute: Callable[[], Tensor]) -> Tensor:
    path = Path(constants.HF_ASSETS_CACHE, "lemon", f"{key}.{name}")
    with suppress(OSError):
        content = (saved := path.read_bytes())[:-CHECKSUM_BYTES]
        if saved == _with_checksum(content):
            return load(content)[name]
    result = compute()
    with suppress(OSError):  # A read-only home only costs time.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, _with_checksum(save({name: result.cpu()})))
    return result


def _with_checksum(content: bytes) -> bytes:
    return content + hashlib.sha256(content).digest()


def _key(model: PreTrainedModel, texts: list[Probe]) -> str:
    """A digest of a sample of each weight, and of every bit of the graph of a few tokens.

    Hashing all the weights would take longer than the probes. The graph shows what a sample can
    miss: a small edit, an adapter that is switched off, weights that are quantised or offloaded.
    """
    prompt, ((response, _), *_), _ = texts[0]
    count = FINGERPRINT_TOKENS
    [graph] = replay(model, [Exchange(prompt[-count:], response[:count])])
    tensors = {"heads": graph.heads, "tokens": graph.tokens} | {
        name: weight.detach().flatten()[:: weight.numel() // SAMPLE | 1]
        for name, weight in model.named_parameters()
        if type(weight) is nn.Parameter and not weight.is_meta
    }
    digest = hashlib.sha256(repr([STATISTICS, MIN_SPREAD, texts, model.config]).encode())
    digest.update(save({name: tensor.contiguous().clone() for name, tensor in tensors.items()}))
    return digest.hexdigest()
