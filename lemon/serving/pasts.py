"""Make key-value caches from parts of others, and keep those of recent prompts."""

import copy
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from transformers import DynamicCache, PreTrainedModel
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from lemon.attention.tap import tap_kernel
from lemon.llm.context import rescales_positions
from lemon.llm.running import Past, device_of

Layer = tuple[Tensor, Tensor]
"""Keys and values, each of shape (batch, head, position, dim)."""


class _Prefix(NamedTuple):
    ids: np.ndarray
    layers: list[Layer]


class Pasts:
    """If the LLM `is_plain`, all that it remembers is keys and values, which can be cut and joined.

    Other LLMs, such as hybrids, start each request afresh and run it alone.
    """

    def __init__(self, model: PreTrainedModel) -> None:
        self.model, self.blank = model, Past(model)
        layers = (
            self.blank.cache.layers if self.blank.is_whole and self.blank.cache is not None else []
        )
        kinds = {type(layer) for layer in layers}
        self.is_plain = bool(kinds) and kinds <= {DynamicLayer, DynamicSlidingWindowLayer}
        self.is_plain &= not rescales_positions(model)
        self.room = 0
        """How many positions the prompts may have together."""
        self.prefixes: list[_Prefix] = []
        """The one that was used last is last."""

    def bytes_per_position(self) -> int:
        sizes = list[int]()
        with tap_kernel(self.model, lambda x: sizes.append(x.call.key.nbytes + x.value.nbytes)):
            self.new().run(torch.tensor([[0]], device=device_of(self.model)), keep=1)
        return sum(sizes)

    def new(self, layers: Iterable[Layer] = (), length: int = 0) -> Past:
        if not self.is_plain:
            return Past(self.model)
        # With no configuration, no layer drops keys, and the mask alone makes a sliding window.
        past = copy.copy(self.blank)
        past.cache, past.length = (cache := DynamicCache()), length
        for index, (keys, values) in enumerate(layers):
            cache.update(keys, values, index)
        return past

    def start_of(self, past: Past, length: int) -> Past:
        """A copy of its first positions, or a new one where they cannot be had."""
        if self.is_plain:
            return self._cut(layers_of(past), length)
        return past.copy() if past.is_whole and length == past.length else self.new()

    def longest(self, ids: list[int]) -> Past:
        """The longest start of `ids` that a kept prompt has."""
        wanted = np.array(ids, int)
        lengths = [_agreeing(prefix.ids, wanted) for prefix in self.prefixes]
        if not any(lengths):
            return self.new()
        self.prefixes.append(best := self.prefixes.pop(int(np.argmax(lengths))))
        return self._cut(best.layers, max(lengths))

    def keep(self, ids: list[int], past: Past) -> None:
        new = np.array(ids, int)
        is_known = any(_agreeing(old.ids, new) == len(new) for old in self.prefixes)
        if self.is_plain and 0 < len(ids) <= self.room and not is_known:
            others = [old for old in self.prefixes if _agreeing(old.ids, new) < len(old.ids)]
            self.prefixes = [*others, _Prefix(new, layers_of(past))]
            while sum(len(prefix.ids) for prefix in self.prefixes) > self.room:
                del self.prefixes[0]

    def _cut(self, layers: list[Layer], length: int) -> Past:
        cut = ((keys[:, :, :length], values[:, :, :length]) for keys, values in layers)
        return self.new(cut if length else (), length)


def layers_of(past: Past) -> list[Layer]:
    """A later pass replaces these tensors, and never changes them."""
    return [(x.keys, x.values) for x in past.cache.layers] if past.cache is not None else []


def _agreeing(one: np.ndarray, other: np.ndarray) -> int:
    length = min(len(one), len(other))
    return int(np.append(one[:length] != other[:length], True).argmax())
