"""Keep a batch's queries and keys, to build each row's graph once its last token is known."""

from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from lemon.attention.builder import BLOCK, NodeBuilder
from lemon.attention.direction import Direction
from lemon.attention.graph import Graph
from lemon.attention.rows import AttentionCall
from lemon.attention.tap import check_seen


class _Pass(NamedTuple):
    start: int
    end: int
    calls: list[AttentionCall]
    readings: Tensor | None


class Recording:
    """Of some `layers`, or all, in forward passes that continue from position `length`."""

    def __init__(
        self,
        layers: Container[int] | None,
        edges: bool,
        length: int = 0,
        direction: Direction | None = None,
    ) -> None:
        self.layers, self.edges, self.length, self.direction = layers, edges, length, direction
        self.outputs: list[Tensor] = []
        self.passes: list[_Pass] = []
        self.calls: list[AttentionCall] = []
        self.layer = 0

    def observe(self, call: AttentionCall) -> None:
        if self.layers is None or self.layer in self.layers:
            end = self.length + call.query.shape[2]
            # A static cache overwrites its keys.
            self.calls.append(call._replace(key=call.key[:, :, :end].clone(), output=None))
        if self.direction and self.layer in self.direction.layers and call.output is not None:
            self.outputs.append(call.output)
        self.layer += 1

    def end_pass(self, model: nn.Module) -> None:
        check_seen(model, self.calls)
        start, self.length = self.length, self.length + self.calls[0].query.shape[2]
        readings = self.direction.read(self.outputs) if self.direction else None
        self.passes.append(_Pass(start, self.length, self.calls, readings))
        self.calls, self.outputs, self.layer = [], [], 0

    def graph(
        self,
        row: int,
        ids: Int[Tensor, " position"],
        logits: Float[Tensor, "last vocabulary"],
        boundary: int,
        first: int = 0,
    ) -> Graph:
        """The nodes of `ids` from `boundary` on. `logits` predicted the last few of them."""
        stop, blocks = len(ids) - 1, []
        for start, end, calls, readings in self.passes:
            for low in range(max(start, boundary - 1), min(end, stop), BLOCK):
                high = min(low + BLOCK, end, stop)
                seen, origin = ids[None, : high + 1], ids.new_tensor([first])
                builder = NodeBuilder(seen, origin, boundary, high - low, self.edges)
                parts = [_part(call, row, high - low, end - high) for call in calls]
                known = (max(0, index - stop + len(logits)) for index in (low, high))
                block = builder.build(builder.read(parts), logits[None, slice(*known)])
                if readings is not None:
                    own = readings[row, None, low - start : high - start].to(ids.device)
                    block = replace(block, tokens=torch.cat([block.tokens[..., :-1], own], dim=-1))
                blocks.append(block)
        return Graph.join(blocks)


def _part(call: AttentionCall, row: int, count: int, later: int) -> AttentionCall:
    """One row's call, had it been for `count` queries and ended `later` positions sooner."""
    stop, keys = call.query.shape[2] - later, slice(call.key.shape[2] - later)
    queries = slice(stop - count, stop)
    mask, weights = (
        None if x is None else x[row % len(x), None, :, queries, keys]
        for x in (call.mask, call.weights)
    )
    query, key = call.query[row, None, :, queries], call.key[row, None, :, keys]
    return AttentionCall(query, key, mask, call.scaling, weights)
