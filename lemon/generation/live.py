"""Build the graph from the forward passes that `generate()` makes anyway."""

import threading
from collections.abc import Container, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

import torch
from jaxtyping import Int
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers import PreTrainedModel

from lemon.attention.builder import NodeBuilder
from lemon.attention.graph import Graph
from lemon.attention.recording import Recording
from lemon.attention.rows import AttentionCall
from lemon.attention.tap import check_seen, tap
from lemon.llm.running import unwrapped


class PromptReader(Protocol):
    """What shares the prefill, as the guard does, until it has its `verdicts`."""

    recording: Recording
    verdicts: list[Any]

    def end_pass(self, model: PreTrainedModel, logits: Tensor) -> None: ...


class _Run(NamedTuple):
    """Consecutive tokens whose queries all fit the keys of the last. Only its calls keep keys."""

    calls: list[list[AttentionCall]]
    logits: list[Tensor]


class LiveGraph:
    """Holds queries and keys until the nodes of the tokens that they predicted are wanted."""

    def __init__(
        self,
        model: PreTrainedModel,
        first: Int[Tensor, " batch"],
        prompt_length: int,
        layers: Container[int],
        edges: bool,
        guard: PromptReader | None = None,
    ) -> None:
        self.model, self.layers, self.edges, self.guard = model, layers, edges, guard
        self.first, self.prompt_length = first, prompt_length
        self.awaited = 0
        """How many positions `generate()` runs before it next calls any of the caller's code.
        Passes made while it is 0, as by a logits processor, are not part of the response."""
        self.layer, self.width = 0, 0
        self.calls, self.logits = list[AttentionCall](), torch.empty(0)
        self.runs: list[_Run] = []
        self.next_keys: list[int] = []

    @contextmanager
    def watching(self, positions: int) -> Iterator[None]:
        """Watch the passes that run the next `positions`, and any that are `awaited` later."""
        thread, self.awaited = threading.get_ident(), positions

        def is_awaited() -> bool:
            return self.awaited > 0 and threading.get_ident() == thread

        def forget(module: nn.Module, inputs: Any) -> None:
            # A chunked prefill makes several passes for one token, and only the last counts.
            if is_awaited():
                self.layer, self.calls = 0, []

        def keep_logits(module: nn.Module, inputs: Any, output: Any) -> None:
            # Logits processors see them only after the repetition penalty.
            if is_awaited():
                self.awaited -= self.width
                self.logits = output.logits[:, -1:]
                if self.guard and not self.guard.verdicts:
                    self.guard.end_pass(self.model, self.logits)

        # A wrapper such as PEFT's hands generate() to the model inside, and is never called itself.
        inner = unwrapped(self.model)
        with (
            tap(self.model, self._observe),
            inner.register_forward_pre_hook(forget),
            inner.register_forward_hook(keep_logits),
        ):
            yield

    def _observe(self, call: AttentionCall) -> None:
        if self.awaited <= 0:
            return
        if not self.layer:
            self.width = call.query.shape[2]
        if self.layer in self.layers:
            index = len(self.calls)
            self.calls.append(call.last(1))
            if call.query.shape[2] > 1:  # A prefill, or a new cache, as when LongRoPE switches.
                self.next_keys = []
            if self.runs and self.next_keys[index : index + 1] == [call.key.shape[2]]:
                held = self.runs[-1].calls[-1]  # Its keys can go now, as in the LLM's cache.
                held[index] = held[index]._replace(key=call.key[:, :, :-1])
        self.layer += 1
        if self.guard and not self.guard.verdicts:
            self.guard.recording.observe(call)

    @property
    def held(self) -> int:
        return sum(len(run.logits) for run in self.runs)

    def take(self, calls: list[AttentionCall], logits: Tensor) -> bool:
        """As `hold`, for a pass that the caller has watched."""
        self.calls, self.logits = calls, logits
        return self.hold()

    def hold(self) -> bool:
        """Keep the last pass, whose token is chosen. Returns whether its node can wait.

        It can while the LLM's cache only grows. A sliding or static one loses or overwrites keys.
        """
        check_seen(self.model, self.calls)
        calls, self.calls = self.calls, []
        keys = [call.key.shape[2] for call in calls]
        grew = keys == self.next_keys and calls[0].weights is None
        self.next_keys = [count + 1 for count in keys]
        if grew and self.runs:
            earlier = self.runs[-1].calls
            earlier[-1] = [call._replace(key=call.query) for call in earlier[-1]]
        else:
            self.runs.append(_Run([], []))
        self.runs[-1].calls.append(calls)
        self.runs[-1].logits.append(self.logits)
        return grew

    def nodes(self, ids: Int[Tensor, "batch position"]) -> Graph:
        """Those of the tokens held so far, which end `ids`."""
        end, graphs = ids.shape[1] - self.held, []
        runs, self.runs = self.runs, []
        for steps, logits in runs:
            end += len(steps)
            builder = NodeBuilder(
                ids[:, :end], self.first, self.prompt_length, len(steps), self.edges
            )
            calls = [_joined(layer) for layer in zip(*steps, strict=True)]
            graphs.append(builder.build(builder.read(calls), torch.cat(logits, dim=1)))
        return Graph.join(graphs)


def _joined(calls: tuple[AttentionCall, ...]) -> AttentionCall:
    """One layer's calls for consecutive tokens, as one call."""
    if len(calls) == 1:
        return calls[0]
    last = calls[-1]._replace(query=torch.cat([call.query for call in calls], dim=2))
    if not (masks := [call.mask for call in calls if call.mask is not None]):
        return last
    like, keys = masks[0][..., :1], last.key.shape[2]
    seen, hidden = (True, False) if like.dtype == torch.bool else (0.0, -torch.inf)
    rows = []
    for later, call in zip(reversed(range(len(calls))), calls, strict=True):
        everything = torch.full_like(like, seen).expand(-1, -1, -1, keys - later)
        rows.append(pad(everything if call.mask is None else call.mask, (0, later), value=hidden))
    return last._replace(mask=torch.cat(rows, dim=2))
