"""Replay many exchanges in the order that saves the most work."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence

from torch import nn

from lemon.attention.direction import Direction
from lemon.attention.graph import Graph
from lemon.attention.replay import Exchange, Replayer

PASS_TOKENS = 1024
"""Short exchanges fill a forward pass up to this size, padding and shared start included."""
SHORT = PASS_TOKENS // 4


def replay_many(
    model: nn.Module,
    exchanges: Sequence[Exchange],
    layers: Container[int] | None = None,
    edges: bool = True,
    direction: Direction | None = None,
) -> Iterator[tuple[int, Graph]]:
    """Each exchange's index and graph. Short ones share passes, and long ones their prompt."""
    groups: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for index, exchange in sorted(enumerate(exchanges), key=lambda pair: pair[1].length):
        groups[() if exchange.length <= SHORT else tuple(exchange.prompt)].append(index)
    for prompt, indices in groups.items():
        replayer = Replayer(
            model, [exchanges[index] for index in indices], layers, edges, direction
        )
        if prompt:
            yield from ((index, replayer.one(exchanges[index])) for index in indices)
            continue
        while indices:
            size = PASS_TOKENS // exchanges[indices[-1]].length
            indices, batch = indices[:-size], indices[-size:]
            yield from zip(batch, replayer.together([exchanges[i] for i in batch]), strict=True)
