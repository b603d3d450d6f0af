"""Check that each way of running an LLM gives the graph of one plain forward pass."""

import copy
from collections.abc import Callable
from functools import cached_property
from typing import Any, NoReturn

import torch
from torch import Tensor
from transformers import GenerationConfig, PreTrainedModel

from lemon.attention.graph import Graph
from lemon.attention.levels import head_levels, token_levels
from lemon.attention.recording import Recording
from lemon.attention.replay import Exchange, IncrementalReplayer, Replayer
from lemon.attention.tap import KernelCall, check_seen, tap, tap_kernel
from lemon.errors import UnsupportedError, finite
from lemon.generation.live import LiveGraph
from lemon.llm.running import Past, device_of, unwrapped
from lemon.llm.sequences import left_pad
from lemon.verification.layers import fault

PADDING = 3
"""How much longer the other row of a batch is."""
MARGIN = 4
"""A path may differ by this many times what rounding does to the LLM's graph."""


class Paths:
    """The checks on one `sample`. Making it checks the layers."""

    def __init__(self, model: PreTrainedModel, sample: Exchange) -> None:
        self.model, self.sample, self.device = model, sample, device_of(model)
        kernels: list[KernelCall] = []
        recording, logits = self._plain(kernels.append)
        if reason := fault(kernels, sample.length - 1):
            self._refuse(reason)
        finite([float(logits.max())])
        self.expected, self.layers = self._graph(recording, logits), range(len(kernels))
        self.precision = max(torch.finfo(kernel.output.dtype).eps for kernel in kernels)

    def check_batch(self) -> None:
        """Replayed beside a longer text, after a start that both share."""
        prompt = self.sample.prompt
        both = [self.sample, self.sample._replace(prompt=prompt[:PADDING] + prompt)]
        self._compare(Replayer(self.model, both).together(both)[0], "in a batch")

    def check_steps(self) -> None:
        replayer = IncrementalReplayer(self.model, self.sample.prompt)
        graphs = [replayer.extend([token]) for token in self.sample.response]
        self._compare(Graph.join(graphs), "when it goes on from its cache")

    def check_live(self) -> None:
        self._compare(self._live([self.sample.prompt]), "in `generate()`")

    def check_padding(self) -> None:
        prompt, response, _ = self.sample
        self._compare(self._live([prompt + response[:PADDING], prompt]), "after padding")

    def check_branching(self) -> None:
        past, prompt = Past(self.model), self.sample.prompt
        if not past.is_whole:
            self._refuse("it keeps its past in a way of its own, which cannot be copied")
        if past.is_recurrent:  # Any other cache was copied for the replayed batch.
            with tap(self.model, lambda call: None):
                past.run(torch.tensor([prompt[:-1]], device=self.device), keep=1)
            past.select(torch.zeros(2, dtype=torch.long, device=self.device))
            graph = self._live([prompt, prompt], past.length, **past.argument())
            self._compare(graph, "from a copy of its cache")

    def _plain(self, observer: Callable[[KernelCall], object]) -> tuple[Recording, Tensor]:
        ids = torch.tensor([self.sample.prompt + self.sample.response], device=self.device)
        recording = Recording(None, edges=False)

        def observe(kernel: KernelCall) -> None:
            observer(kernel)
            recording.observe(kernel.call)

        with tap_kernel(self.model, observe):
            logits = Past(self.model).run(ids[:, :-1], self.sample.nodes, every_query=True)
        check_seen(self.model, recording.calls)
        return recording, logits[0]

    def _graph(self, recording: Recording, logits: Tensor) -> Graph:
        recording.end_pass(self.model)
        ids = torch.tensor(self.sample.prompt + self.sample.response, device=self.device)
        return recording.graph(0, ids, logits, len(self.sample.prompt))

    def _live(self, prompts: list[list[int]], cached: int = 0, **options: Any) -> Graph:
        """The last row's graph, when `generate()` is made to write the sample's response."""
        model, response = copy.copy(unwrapped(self.model)), self.sample.response
        model.generation_config = GenerationConfig()  # The LLM's own may ask for anything.
        # RecurrentGemma reads its padding, and is right only if that token's embedding is zero.
        pad = getattr(model.get_input_embeddings(), "padding_idx", None)
        ids, mask = left_pad(prompts, response[0] if pad is None else pad, self.device)
        width = ids.shape[1]
        graph = LiveGraph(model, (1 - mask).sum(1), width, self.layers, edges=False)

        def dictate(ids: Tensor, scores: Tensor) -> Tensor:
            graph.hold()
            graph.awaited = 1
            scores[:, response[ids.shape[1] - width]] = torch.inf
            return scores

        options |= {"max_new_tokens": len(response), "logits_processor": [dictate]}
        with graph.watching(width - cached):
            ids = model.generate(ids, attention_mask=mask, disable_compile=True, **options)
        return graph.nodes(ids).map(lambda tensor: tensor[-1:])

    @cached_property
    def _rounding(self) -> float:
        """How far the graph moves when each layer's output is off by about its last bit.

        That depends on the LLM far more than on its precision. The least nudge is enough to move
        the roundings of a quantised LLM, or of a GPU's TF32.
        """
        size, generator = max(2 * self.precision, 1e-3), torch.Generator().manual_seed(0)

        def nudge(kernel: KernelCall) -> None:
            noise = torch.randn(kernel.output.shape, generator=generator, device="cpu")
            kernel.output.mul_((1 + size * noise).to(kernel.output.device))

        return _distance(self._graph(*self._plain(nudge)), self.expected)

    def _compare(self, graph: Graph, where: str) -> None:
        if graph.heads.shape != self.expected.heads.shape:
            self._refuse(f"it runs other attention layers {where} than in one plain pass")
        floor, distance = max(1e-3, 2 * self.precision), _distance(graph, self.expected)
        if not (distance <= floor or distance <= floor + MARGIN * self._rounding):
            self._refuse(f"it computes something else {where} than in one plain pass")

    def _refuse(self, reason: str) -> NoReturn:
        raise UnsupportedError(f"Cannot monitor {type(unwrapped(self.model)).__name__}: {reason}.")


def _distance(graph: Graph, other: Graph) -> float:
    """That of the median token, as rounding can send any one token to another expert."""
    heads = (head_levels(graph) - head_levels(other)).abs().flatten(2).mean(2)
    tokens = (token_levels(graph) - token_levels(other)).abs().mean(2)
    return float(torch.maximum(heads, tokens).median())
