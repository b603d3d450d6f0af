"""Replay logs, whose long prompts differ but often start with one system turn or document."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import zip_longest

from torch import nn

from lemon.attention.batching import SHORT, replay_many
from lemon.attention.direction import Direction
from lemon.attention.graph import Graph
from lemon.attention.replay import Exchange, replay, shared_prefix
from lemon.llm.context import rescales_positions
from lemon.llm.running import unwrapped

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
    can_share = not rescales_positions(unwrapped(model))
    for index, exchange in enumerate(exchanges):
        is_lone = exchange.length > SHORT and counts[tuple(exchange.prompt)] == 1
        (lone if is_lone and can_share else others).append(index)
    for run in _runs(exchanges, lone):
        graphs = replay(model, [exchanges[index] for index in run], layers, edges, direction)
        yield from zip(run, graphs, strict=True)
    rest = [exchanges[index] for index in others]
    for place, graph in replay_many(model, rest, layers, edges, direction):
        yield others[place], graph


def _runs(exchanges: Sequence[Exchange], indices: list[int]) -> list[list[int]]:
    """In sorted order, each prompt joins the run before it, if that saves the most tokens."""
    order, runs = sorted(indices, key=lambda index: exchanges[index].prompt), list[list[int]]()
    ends: list[Exchange] = []  # The run's first and its longest, which settle what it can share.
    saved = 0
    for index, following in zip_longest(order, order[1:]):
        exchange = exchanges[index]
        start = len(shared_prefix([*ends, exchange]))
        ahead = 0 if following is None else len(shared_prefix([exchange, exchanges[following]]))
        # A new run with the following prompt would save `ahead`, and this one 2 * `start`.
        is_worth_it = start >= max(WORTH_SHARING * exchange.length, ahead / 2)
        if is_worth_it and start * len(runs[-1]) > saved:
            saved = start * len(runs[-1])
            runs[-1].append(index)
            ends[1] = max(ends[1], exchange, key=lambda one: len(one.prompt))
        else:
            runs.append([index])
            ends, saved = [exchange, exchange], 0
    return runs
