"""Watch an LLM's attention calls while it stays on its own kernel.

transformers looks up the attention function by name on every call. While a tap is open, that
name leads to a wrapper which calls the real function and shows its arguments to the current
thread's observer. The model is never changed, and other threads get the same results.
"""

import sys
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor, nn
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

from lemon.attention.rows import AttentionCall
from lemon.errors import UnsupportedError
from lemon.llm.running import unwrapped


class KernelCall(NamedTuple):
    """All of a call, of which graphs need only `call`."""

    call: AttentionCall
    module: nn.Module
    value: Float[Tensor, "batch key_head key dim"]
    output: Float[Tensor, "batch query head dim"]
    options: dict[str, Any]


_observer: ContextVar[Callable[[KernelCall], None] | None] = ContextVar("observer", default=None)
_lock = threading.Lock()
_users: Counter[str] = Counter()
_changes: dict[str, ExitStack] = {}


def tap(
    model: nn.Module, observer: Callable[[AttentionCall], None]
) -> AbstractContextManager[None]:
    """Call `observer` once per attention layer of each forward pass in this thread.

    Of nested taps, only the innermost sees a pass.
    """
    return tap_kernel(model, lambda kernel: observer(kernel.call))


@contextmanager
def tap_kernel(model: nn.Module, observer: Callable[[KernelCall], None]) -> Iterator[None]:
    name = unwrapped(model).config.get_text_config()._attn_implementation
    if name not in ("sdpa", "eager"):
        raise UnsupportedError(
            f"Cannot read attention from the {name} kernel. "
            'Load the LLM with attn_implementation="sdpa", the default.'
        )
    with ExitStack() as stack:
        stack.enter_context(_shared(name, lambda: _wrapped(name)))
        if any(map(_is_compiled, model.modules())):  # Compiled code cannot call an observer.
            stack.enter_context(_shared("stance", lambda: torch.compiler.set_stance("force_eager")))
        stack.callback(_observer.reset, _observer.set(_once(observer)))
        yield


def _once(observer: Callable[[KernelCall], None]) -> Callable[[KernelCall], None]:
    """DiffLlama calls its kernel for each half of its values, with the same queries and keys."""
    last: list[weakref.ref[Tensor]] = []

    def observe(kernel: KernelCall) -> None:
        tensors = kernel.call.query, kernel.call.key
        if not last or any(old() is not new for old, new in zip(last, tensors, strict=True)):
            last[:] = map(weakref.ref, tensors)
            observer(kernel)

    return observe


@contextmanager
def _shared(key: str, change: Callable[[], AbstractContextManager]) -> Iterator[None]:
    """Keep a change to the whole process in force for as long as any tap needs it."""
    with _lock:
        if not _users[key]:
            _changes[key] = ExitStack()
            _changes[key].enter_context(change())
        _users[key] += 1
    try:
        yield
    finally:
        with _lock:
            _users[key] -= 1
            if not _users[key]:
                _changes.pop(key).close()


@contextmanager
def _wrapped(name: str) -> Iterator[None]:
    kernel = ALL_ATTENTION_FUNCTIONS.get(name, _eager)
    ALL_ATTENTION_FUNCTIONS[name] = partial(_observed, kernel)
    yield
    del ALL_ATTENTION_FUNCTIONS[name]
    if ALL_ATTENTION_FUNCTIONS.get(name, _eager) is not kernel:
        ALL_ATTENTION_FUNCTIONS[name] = kernel  # The user's own override.


def _is_compiled(module: nn.Module) -> bool:
    """By `module.compile()`, or by `torch.compile` of the module or of its `forward`."""
    forward = vars(module).get("forward")
    return module._compiled_call_impl is not None or hasattr(forward, "_torchdynamo_orig_callable")


def check_seen(model: nn.Module, layers: list[Any]) -> None:
    """Refuse an LLM whose forward pass showed the observer no layer."""
    if not layers:
        raise UnsupportedError(
            f"Cannot read the attention of {type(unwrapped(model)).__name__}: "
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
        call = AttentionCall(query, key, attention_mask, options.get("scaling"), weights, output)
        observer(KernelCall(call, module, value, output, options))
    return output, weights
