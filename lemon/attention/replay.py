"""Build the graphs of responses that are already written."""

import copy
import inspect
from collections.abc import Container, Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import Cache, DynamicCache, PreTrainedModel
from transformers.cache_utils import LinearAttentionLayer

from lemon.attention.builder import NodeBuilder, RowSummary
from lemon.attention.graph import Graph
from lemon.attention.rows import AttentionCall, attention_rows
from lemon.attention.tap import check_seen, tap
from lemon.context import check_fits

BLOCK = 256
"""Response tokens per forward pass: it bounds the rows and logits held at once."""


class Exchange(NamedTuple):
    """The token ids of a prompt and its response."""

    prompt: list[int]
    response: list[int]


def replay(
    model: PreTrainedModel,
    exchanges: Sequence[Exchange],
    layers: Container[int] | None = None,
    edges: bool = True,
) -> Iterator[Graph]:
    """One graph per exchange, of some `layers` or all. No response may be empty.

    What all prompts start with runs once.
    """
    for prompt, response in exchanges:
        check_fits(model, len(prompt), len(response))
    shared = DynamicCache(config=model.config)
    # Some recurrent layers, such as Jamba's, only continue from a cache one token at a time.
    recurrent = any(isinstance(layer, LinearAttentionLayer) for layer in shared.layers)
    size = 4 * BLOCK if recurrent else BLOCK
    prefix = _shared_prefix(exchanges) if len(exchanges) > 1 and not recurrent else []
    if prefix:
        forward(model, torch.tensor([prefix], device=model.device), shared, keep=1)
    for prompt, response in exchanges:
        ids = torch.tensor([prompt + response], device=model.device)
        cache, done, blocks = copy.deepcopy(shared), len(prefix), []
        for start in range(len(prompt), ids.shape[1], size):
            seen = ids[:, : start + size]
            count = seen.shape[1] - start
            builder = NodeBuilder(seen, ids.new_zeros(1), len(prompt), count, edges)
            blocks.append(_block(model, builder, seen[:, :-1], done, cache, layers))
            cache, done = (copy.deepcopy(shared), 0) if recurrent else (cache, seen.shape[1] - 1)
        yield Graph.join(blocks)


def depth(model: PreTrainedModel) -> int:
    """How many layers have attention, which only a forward pass tells."""
    return next(replay(model, [Exchange([0], [0])])).cells.shape[2]


def _shared_prefix(exchanges: Sequence[Exchange]) -> list[int]:
    # A prompt's last position predicts the first response token, so it is never shared.
    columns = zip(*(prompt[:-1] for prompt, _ in exchanges), strict=False)
    prefix = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
    # After a cache, transformers builds a mask with a row for each remaining token.
    remaining = max(len(prompt) for prompt, _ in exchanges) - len(prefix)
    return prefix if remaining <= 4 * BLOCK else []


def _block(
    model: PreTrainedModel,
    builder: NodeBuilder,
    ids: Tensor,
    done: int,
    cache: Cache,
    layers: Container[int] | None,
) -> Graph:
    count = builder.emitted.shape[1]
    summaries: list[RowSummary | None] = []

    def observe(call: AttentionCall) -> None:
        if layers is not None and len(summaries) not in layers:
            summaries.append(None)
            return
        with torch.autocast(ids.device.type, enabled=False):
            rows = attention_rows([call.last(count)], ids.shape[1], ids.device)
            summaries.append(builder.summarise(rows))

    with tap(model, observe):
        logits = forward(model, ids[:, done:], cache, keep=count)
    check_seen(model, summaries)
    return builder.build([summary for summary in summaries if summary], logits)


def cache_argument(model: PreTrainedModel, cache: Cache) -> dict[str, Any]:
    """transformers is renaming `past_key_values` to `cache`."""
    renamed = "cache" in inspect.signature(model.forward).parameters
    return {"cache" if renamed else "past_key_values": cache}


@torch.no_grad()
def forward(model: PreTrainedModel, ids: Tensor, cache: Cache, keep: int) -> Tensor:
    output = model(ids, use_cache=True, logits_to_keep=keep, **cache_argument(model, cache))
    return output.logits[:, -keep:]
