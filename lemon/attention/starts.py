"""Replay logs, whose long prompts differ but often start with one system turn or document."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence

from torch import nn

from lemon.attention.batching import SHORT, replay_many
from lemon.attention.direction import Direction
from lemon.attention.graph import Graph
from lemon.attention.replay import Exchange, replay
from lemon.llm.sequences import common_prefix

WORTH_SHARING = 0.2
"""Of an exchange's length. After a shared start attention needs a mask, which is slower."""


def replay_logs(
    model: nn.Module,
    exchanges: Sequence[Exchange],
    layers: Container[int] | None = None,
    edges: bool = True,
    direction: Direction | None = None,
) -> Iterator[tuple[int, Graph]]:
    """As `replay_many`, which takes the short exchanges and those that share a whole prompt."""
    counts = Counter(tuple(exchange.prompt) for exchange in exchanges)
    lone, others = list[int](), list[int]()
    for index, exchange in enumerate(exchanges):
        is_lone = exchange.length > SHORT and counts[tuple(exchange.prompt)] == 1
        (lone if is_lone else others).append(index)
    for run in _runs(exchanges, lone):
        graphs = replay(model, [exchanges[index] for index in run], layers, edges, direction)
        yield from zip(run, graphs, strict=True)
    rest = [exchanges[index] for index in others]
    for place, graph in replay_many(model, rest, layers, edges, direction):
        yield others[place], graph


def _runs(exchanges: Sequence[Exchange], indices: list[int]) -> list[list[int]]:
    """Each prompt joins those that sort before it, if the run then saves more tokens."""
    runs, start = list[list[int]](), list[int]()
    for index in sorted(indices, key=lambda index: exchanges[index].prompt):
        exchange, count = exchanges[index], len(runs[-1]) if runs else 0
        shared = common_prefix([start, exchange.prompt])
        saves_more = len(shared) * count > len(start) * (count - 1)
        if saves_more and len(shared) >= WORTH_SHARING * exchange.length:
            runs[-1].append(index)
            start = shared
        else:
            runs.append([index])
            start = exchange.prompt
    return runs
