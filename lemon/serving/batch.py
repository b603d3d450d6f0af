"""One forward pass for the next token of several requests, which may join and leave at any time."""

from collections.abc import Iterator

import torch
from jaxtyping import Float
from torch import Tensor

from lemon.attention.rows import AttentionCall
from lemon.attention.tap import tap
from lemon.llm.running import Past, device_of
from lemon.serving.pasts import Layer, Pasts, layers_of
from lemon.serving.writing import Writing

Step = tuple[Writing, int, list[AttentionCall], Tensor]
"""A request, and the arguments of its `advance`."""


class Batch:
    """Its cache is padded on the left. Each row holds all of its request's tokens but the last."""

    def __init__(self, first: Writing) -> None:
        assert first.past
        self.rows, self.past, first.past = [first], first.past, None

    def regroup(self, joining: list[Writing], pasts: Pasts) -> None:
        """Drop the rows that are over, and add others."""
        layers = layers_of(self.past)
        rows = [(x, layers, index) for index, x in enumerate(self.rows) if not x.is_over]
        rows += [(x, layers_of(x.past), 0) for x in joining if x.past]
        if not rows:  # The last was cancelled a moment ago.
            return
        lengths = [len(writing.ids) - 1 for writing, *_ in rows]
        width = max(lengths)

        def joined(layer: int, part: int) -> Tensor:
            like = rows[lengths.index(width)][1][layer][part]
            result = like.new_zeros(len(rows), like.shape[1], width, like.shape[3])
            for row, ((_, own, index), length) in enumerate(zip(rows, lengths, strict=True)):
                if length:
                    result[row, :, -length:] = own[layer][part][index, :, -length:]
            return result

        def all_layers() -> Iterator[Layer]:
            for layer in range(len(rows[lengths.index(width)][1]) if width else 0):
                yield joined(layer, 0), joined(layer, 1)

        self.past, self.rows = pasts.new(all_layers(), width), [writing for writing, *_ in rows]
        for writing in joining:
            writing.past = None

    def step(self) -> list[Step]:
        rows, calls = self.rows, list[AttentionCall]()
        paddings = [self.past.length + 1 - len(row.ids) for row in rows]
        with tap(rows[0].model, calls.append):
            logits = _run(self.past, [row.ids[-1] for row in rows], paddings).split(1)
        calls = [calls[layer] for layer in rows[0].scorer.layers]
        pairs = zip(rows, logits, strict=True)
        tokens = torch.cat([row.sampler(own[0], row.ids, len(row.prompt)) for row, own in pairs])
        return [
            (rows[i], token, [_row(call, i, paddings[i]) for call in calls], logits[i])
            for i, token in enumerate(tokens.tolist())
        ]


def _run(past: Past, tokens: list[int], paddings: list[int]) -> Float[Tensor, "batch 1 vocabulary"]:
    device = device_of(past.model)
    ids = torch.tensor(tokens, device=device)[:, None]
    if not any(paddings):
        return past.run(ids, keep=1)
    first = torch.tensor(paddings, device=device)[:, None]
    mask = (torch.arange(past.length + 1, device=device) >= first).long()
    places = {"attention_mask": mask, "position_ids": past.length - first}
    past.length += 1
    return past.model(ids, use_cache=True, **places, **past.argument()).logits


def _row(call: AttentionCall, row: int, padding: int) -> AttentionCall:
    """The call that this row would have made alone."""
    mask, weights = (
        None if x is None else x[row % len(x), None, :, :, padding:]
        for x in (call.mask, call.weights)
    )
    query, key = call.query[row, None], call.key[row, None, :, padding:]
    return AttentionCall(query, key, mask, call.scaling, weights)
