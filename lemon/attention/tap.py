"""Watch an LLM's attention calls while it stays on its own kernel.

transformers looks up the attention function by name on every call. While a tap is open, that
name leads to a wrapper which calls the real function and shows its arguments to the current
thread's observer. The model is never changed, and other threads see no difference.
"""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

from lemon.attention.rows import AttentionCall
from lemon.errors import UnsupportedError

Observer = Callable[[AttentionCall], None]

_observer: ContextVar[Observer | None] = ContextVar("observer", default=None)
_lock = threading.Lock()
_open_taps: Counter[str] = Counter()
_kernels: dict[str, Callable] = {}


@contextmanager
def tap(model: PreTrainedModel, observer: Observer) -> Iterator[None]:
    """Call `observer` once per attention layer of each forward pass in this thread."""
    name = model.config.get_text_config()._attn_implementation
    if name not in ("sdpa", "eager"):
        raise UnsupportedError(
            f"Cannot read attention from the {name} kernel. "
            'Load the LLM with attn_implementation="sdpa", the default.'
        )
    with _lock:
        if not _open_taps[name]:
            kernel = _kernels[name] = ALL_ATTENTION_FUNCTIONS.get(name, _eager)
            ALL_ATTENTION_FUNCTIONS[name] = partial(_observed, kernel)
        _open_taps[name] += 1
    previous = _observer.set(observer)
    try:
        yield
    finally:
        _observer.reset(previous)
        with _lock:
            _open_taps[name] -= 1
            if not _open_taps[name]:
                del ALL_ATTENTION_FUNCTIONS[name]
                if ALL_ATTENTION_FUNCTIONS.get(name, _eager) is not _kernels[name]:
                    ALL_ATTENTION_FUNCTIONS[name] = _kernels[name]  # The user's own override.


def check_seen(model: PreTrainedModel, layers: list[Any]) -> None:
    """Refuse an LLM whose forward pass showed the observer no layer."""
    if not layers:
        raise UnsupportedError(
            f"Cannot read the attention of {type(model).__name__}: "
            "it does not go through transformers' AttentionInterface."
        )


def _eager(module: nn.Module, *args: Any, **options: Any) -> Any:
    # There is no shared eager kernel: each architecture's file defines its own.
    return sys.modules[type(module).__module__].eager_attention_forward(module, *args, **options)


def _observed(
    kernel: Callable[..., tuple[Tensor, Tensor | None]],
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    **options: Any,
) -> tuple[Tensor, Tensor | None]:
    output, weights = kernel(module, query, key, value, attention_mask, **options)
    if observer := _observer.get():
        if weights is None and options.get("position_bias") is not None:
            raise UnsupportedError(
                f"{type(module).__name__} adds a position bias. "
                'Load the LLM with attn_implementation="eager".'
            )
        observer(AttentionCall(query, key, attention_mask, options.get("scaling"), weights))
    return output, weights
