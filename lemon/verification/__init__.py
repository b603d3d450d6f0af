"""Check on a short text that an LLM can be read correctly, and refuse it by name if not."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal
from weakref import WeakKeyDictionary

import torch
from torch import nn
from transformers import PreTrainedModel

from lemon.attention.replay import Exchange
from lemon.errors import LemonError, UnsupportedError
from lemon.llm.context import context_length
from lemon.llm.encoder import Encoder
from lemon.llm.running import Past, device_of, unwrapped
from lemon.verification.paths import PADDING, Paths

TEXT = (
    "The ferry leaves the harbour at nine, and reaches the island two hours later. "
    "When does the ferry leave? The ferry leaves the harbour at nine."
)
TOKENS, RESPONSE_TOKENS = 24, 5

Ability = Literal["generation", "batches", "candidates"]
_ADVICE: dict[Ability, str] = {
    "generation": "Only `score` works with it.",
    "batches": "Generate for one prompt at a time.",
    "candidates": "Generate without `candidates`.",
}
_limits: WeakKeyDictionary[nn.Module, dict[Ability, str]] = WeakKeyDictionary()


def verify(model: PreTrainedModel, encoder: Encoder, generation: bool = True) -> int:
    """Raise a `LemonError` unless the LLM's graphs are what its layers compute, on every path.

    An LLM that fails only in some way of generating can still score text: it passes, and `require`
    refuses that way. A caller that only replays passes `generation=False`. Returns how many layers
    have attention.
    """
    _check_kind(model)
    ids = encoder.prompt(TEXT)[:1] + encoder.response(TEXT).ids
    ids = ids[: min(TOKENS, (context_length(model) or TOKENS + PADDING) - PADDING)]
    sample = Exchange(ids[:-RESPONSE_TOKENS], ids[-RESPONSE_TOKENS:])
    with _steady(model, ids), _named(model):
        paths = Paths(model, sample)
        paths.check_batch()
        if generation:
            _limits[model] = _failures(model, paths)
        # If `generate()` went on from an ordinary cache correctly, a replay does too.
        if not generation or "generation" in _limits[model] or Past(model).is_recurrent:
            paths.check_steps()
    return len(paths.layers)


def _failures(model: PreTrainedModel, paths: Paths) -> dict[Ability, str]:
    failures: dict[Ability, str] = {}

    def passes(ability: Ability, check: Callable[[], None]) -> bool:
        try:
            with _named(model):
                check()
        except UnsupportedError as error:
            failures[ability] = f"{error} {_ADVICE[ability]}"
        return ability not in failures

    # A padded batch that is right vouches for a single prompt, which saves that one's passes.
    if passes("batches", paths.check_padding) or passes("generation", paths.check_live):
        passes("candidates", paths.check_branching)
    return failures


def require(model: PreTrainedModel, ability: Ability) -> None:
    """Refuse a way of generating that `verify` found wrong for this LLM."""
    if reason := _limits.get(model, {}).get(ability):
        raise UnsupportedError(reason)


def _check_kind(model: PreTrainedModel) -> None:
    if not hasattr(model, "can_generate"):
        raise UnsupportedError(f"{type(model).__name__} is not a transformers language model.")
    name = type(unwrapped(model)).__name__
    if model.config.is_encoder_decoder or not model.can_generate():
        raise UnsupportedError(f"{name} is not a causal language model.")
    if getattr(adapter := getattr(model, "active_peft_config", None), "is_prompt_learning", False):
        raise UnsupportedError(
            f"Cannot monitor {name} with PEFT's {type(adapter).__name__}: it attends to virtual "
            "tokens, which are no part of the prompt. Adapters such as LoRA work."
        )
    # These begin only after a stretch of text, which can be longer than the check's.
    kinds = getattr(model.config.get_text_config(), "layer_types", None) or []
    if any("compressed" in kind for kind in kinds):
        raise UnsupportedError(
            f"Cannot monitor {name}: it attends to compressed keys, which stand for no one token."
        )


@contextmanager
def _steady(model: PreTrainedModel, ids: list[int]) -> Iterator[None]:
    """Refuse an LLM that is random in training mode, and undo any draws that it makes."""
    if not (training := [module for module in model.modules() if module.training]):
        yield
        return
    device = device_of(model)
    devices = [] if device.type == "cpu" else range(torch.get_device_module(device).device_count())
    with torch.random.fork_rng(devices, device_type=device.type):
        # Dropout in a new LoRA adapter shows in no output, and functional dropout in no module.
        is_random = any(isinstance(module, nn.Dropout) and module.p for module in training)
        if not is_random and unwrapped(model).training:
            with _named(model):
                row = torch.tensor([ids], device=device)
                first, second = (Past(model).run(row, keep=len(ids)) for _ in range(2))
            is_random = not torch.allclose(first, second, atol=1e-5, equal_nan=True)
        if is_random:
            raise LemonError("The LLM is in training mode, with dropout on. Call `model.eval()`.")
        yield


@contextmanager
def _named(model: PreTrainedModel) -> Iterator[None]:
    """An error from inside the LLM is a refusal too, unless memory ran out."""
    try:
        yield
    except LemonError, MemoryError, torch.OutOfMemoryError:
        raise
    except Exception as error:
        # On a CPU or MPS, torch gives that no type of its own.
        if any(words in str(error) for words in ("can't allocate memory", "out of memory")):
            raise
        raise UnsupportedError(
            f"Cannot monitor {type(unwrapped(model)).__name__}: on a short text, it failed with "
            f"{type(error).__name__}: {str(error).rstrip('.')}."
        ) from error
