"""Build the graphs of text that is already written."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from lemon.attention.builder import BLOCK, NodeBuilder, RowSummary
from lemon.attention.direction import Direction
from lemon.attention.graph import Graph
from lemon.attention.openings import Openings
from lemon.attention.recording import Recording
from lemon.attention.rows import AttentionCall
from lemon.attention.tap import check_seen, tap
from lemon.llm.context import check_fits
from lemon.llm.running import Past, device_of
from lemon.llm.sequences import common_prefix

STEP_COST = 32
"""A pass for one token takes roughly as long as this many more tokens in a long pass."""


class Exchange(NamedTuple):
    """The token ids of a supernode, and of the nodes after it."""

    prompt: list[int]
    response: list[int]
    openings: Openings | None = None
    """Those of an unanswered prompt, whose system turn is the supernode."""

    @property
    def open(self) -> bool:
        """Whether one more node follows, for the LLM's likeliest next token.

        It alone has the LLM's confidence: logits for the others would add a sixth to a small
        LLM's prefill.
        """
        return self.openings is not None

    @property
    def nodes(self) -> int:
        return len(self.response) + self.open

    @property
    def length(self) -> int:
        return len(self.prompt) + self.nodes


class IncrementalReplayer:
    """Replays one response as its tokens arrive. `past` may hold the start of the prompt."""

    def __init__(
        self,
        model: nn.Module,
        prompt: Sequence[int],
        layers: Container[int] | None = None,
        edges: bool = True,
        past: Past | None = None,
    ) -> None:
        self.model, self.layers, self.edges = model, layers, edges
        self.ids, self.boundary, self.past = list(prompt), len(prompt), past or Past(model)

    def extend(self, tokens: Sequence[int]) -> Graph:
        """The nodes of the response's next tokens, of which there must be at least one.

        A block of tokens per forward pass bounds the rows and logits held at once.
        """
        check_fits(self.model, self.boundary, len(self.ids) - self.boundary + len(tokens))
        recurrent, blocks = self.past.is_recurrent, list[Graph]()
        size = 4 * BLOCK if recurrent else BLOCK
        for start in range(0, len(tokens), size):
            block = tokens[start : start + size]
            if recurrent and self.past.length:  # Step through the block, or start again.
                if self.past.is_whole and (len(block) - 1) * STEP_COST <= self.past.length:
                    blocks += [self._pass([token]) for token in block]
                    continue
                self.past = Past(self.model)
            blocks.append(self._pass(block))
        return Graph.join(blocks)

    def _pass(self, tokens: Sequence[int]) -> Graph:
        self.ids += tokens
        ids, count = torch.tensor([self.ids], device=device_of(self.model)), len(tokens)
        builder = NodeBuilder(ids, ids.new_zeros(1), self.boundary, count, self.edges)
        layers: list[list[RowSummary]] = []

        def observe(call: AttentionCall) -> None:
            wanted = self.layers is None or len(layers) in self.layers
            layers.append(builder.read([call.last(count)]) if wanted else [])

        with tap(self.model, observe):
            logits = self.past.run(ids[:, self.past.length : -1], keep=count)
        check_seen(self.model, layers)
        return builder.build([summary for layer in layers for summary in layer], logits)


class Replayer:
    """Replays any of `exchanges`, in some `layers` or all. What they all start with runs once.

    A `direction` is for unanswered prompts.
    """

    def __init__(
        self,
        model: nn.Module,
        exchanges: Sequence[Exchange],
        layers: Container[int] | None = None,
        edges: bool = True,
        direction: Direction | None = None,
    ) -> None:
        for exchange in exchanges:
            answer = 1 if exchange.open else len(exchange.response)
            check_fits(model, exchange.length - answer, answer)
        self.model, self.layers, self.edges, self.direction = model, layers, edges, direction
        self.shared, self.device = Past(model), device_of(model)
        if not self.shared.is_recurrent and (prefix := shared_prefix(exchanges)):
            with tap(model, lambda call: None):  # It also hides the pass from any outer tap.
                self.shared.run(torch.tensor([prefix], device=self.device), keep=1)

    def one(self, exchange: Exchange) -> Graph:
        if exchange.open:
            return self.together([exchange])[0]
        past = self.shared.copy()
        replayer = IncrementalReplayer(self.model, exchange.prompt, self.layers, self.edges, past)
        return replayer.extend(exchange.response)

    def together(self, exchanges: Sequence[Exchange]) -> list[Graph]:
        """In one forward pass. Padding goes on the right, where a causal LLM cannot see it."""
        model, past = self.model, self.shared.copy()
        direction = self.direction if any(exchange.open for exchange in exchanges) else None
        recording = Recording(self.layers, self.edges, past.length, direction)
        rows = [torch.tensor(e.prompt + e.response, device=self.device) for e in exchanges]
        inputs = [row[past.length : e.length - 1] for row, e in zip(rows, exchanges, strict=True)]
        # The positions whose logits each exchange needs.
        spans = [(e.length - 2 if e.open else len(e.prompt) - 1, e.length - 1) for e in exchanges]
        offset = min(spans)[0]
        if past.length:
            past.select(rows[0].new_zeros(len(rows)))
        with tap(model, recording.observe):
            keep = max(stop for _, stop in spans) - offset
            logits = past.run(pad_sequence(inputs, batch_first=True), keep, every_query=True)
        recording.end_pass(model)
        graphs = []
        for row, (ids, exchange, (start, stop)) in enumerate(
            zip(rows, exchanges, spans, strict=True)
        ):
            own = logits[row, start - offset : stop - offset].to(ids.device)
            graphs.append(recorded(recording, row, ids, own, exchange))
        return graphs


def recorded(
    recording: Recording,
    row: int,
    ids: Int[Tensor, " position"],
    logits: Float[Tensor, "last vocabulary"],
    exchange: Exchange,
) -> Graph:
    """The graph of an exchange that ends `ids`, after any padding."""
    boundary = len(ids) - len(exchange.response)
    first = boundary - len(exchange.prompt)
    if exchange.openings is None:
        return recording.graph(row, ids, logits, boundary, first)
    ids = torch.cat([ids, logits.argmax(-1).to(ids.device)])
    return exchange.openings.added(recording.graph(row, ids, logits, boundary, first), logits[0])


def replay(
    model: nn.Module,
    exchanges: Sequence[Exchange],
    layers: Container[int] | None = None,
    edges: bool = True,
    direction: Direction | None = None,
) -> Iterator[Graph]:
    """One graph per exchange, in turn. Each must have a node."""
    yield from map(Replayer(model, exchanges, layers, edges, direction).one, exchanges)


def shared_prefix(exchanges: Sequence[Exchange]) -> list[int]:
    if len(exchanges) < 2:
        return []
    # A prompt's last position predicts the first node, so it is never shared.
    prefix = common_prefix([exchange.prompt[:-1] for exchange in exchanges])
    # After a cache, transformers builds a mask with a row for each token of the pass.
    remaining = max(e.length if e.open else len(e.prompt) for e in exchanges) - len(prefix)
    return prefix if remaining <= 4 * BLOCK else []
