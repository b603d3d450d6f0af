"""Build the graph one node at a time, from the forward passes that `generate()` makes anyway."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from jaxtyping import Int
from torch import Tensor, nn
from transformers import PreTrainedModel

from lemon.attention.builder import NodeBuilder
from lemon.attention.graph import Graph
from lemon.attention.rows import AttentionCall, attention_rows
from lemon.attention.tap import check_seen, tap


class LiveGraph:
    """Holds a forward pass's queries and keys until the token that they predicted is known."""

    def __init__(
        self, model: PreTrainedModel, first: Int[Tensor, " batch"], prompt_length: int
    ) -> None:
        self.model = model
        self.first = first
        self.prompt_length = prompt_length
        self.calls: list[AttentionCall] = []
        self.logits = torch.empty(0)

    @contextmanager
    def watching(self) -> Iterator[None]:
        thread = threading.get_ident()

        def forget(module: nn.Module, inputs: Any) -> None:
            # A chunked prefill makes several passes for one token, and only the last counts.
            if threading.get_ident() == thread:
                self.calls = []

        def keep_logits(module: nn.Module, inputs: Any, output: Any) -> None:
            # Logits processors see them only after the repetition penalty.
            if threading.get_ident() == thread:
                self.logits = output.logits[:, -1:]

        # A wrapper such as PEFT's hands generate() to the model inside, and is never called itself.
        inner = next(m for m in self.model.modules() if isinstance(m, PreTrainedModel))
        with (
            tap(self.model, self._observe),
            inner.register_forward_pre_hook(forget),
            inner.register_forward_hook(keep_logits),
        ):
            yield

    def _observe(self, call: AttentionCall) -> None:
        self.calls.append(call.last(1))

    def node(self, ids: Int[Tensor, "batch position"], layers: list[int], edges: bool) -> Graph:
        """The node of the token just appended to `ids`, in some of the `layers`."""
        check_seen(self.model, self.calls)
        builder = NodeBuilder(ids, self.first, self.prompt_length, 1, edges)
        # All layers at once: between the LLM's own operations, each small one runs cold.
        calls = [self.calls[layer] for layer in layers]
        rows = attention_rows(calls, ids.shape[1] - 1, ids.device)
        self.calls = []  # They hold keys that a growing cache is about to replace.
        return builder.build([builder.summarise(rows)], self.logits)
