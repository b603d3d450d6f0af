"""Batches of graphs, read from the stores as they are needed."""

from collections.abc import Callable
from itertools import batched, chain
from typing import Any, NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset

from lemon.attention.graph import Graph
from pipeline.corpus.items import UNCHECKED, Item
from pipeline.corpus.reader import GraphReader
from pipeline.methods.training.config import TrainingConfig

BATCHES_PER_SORT = 16
"""Responses are sorted by length among this many batches: little padding, but still shuffled."""


class Batch(NamedTuple):
    """Right-padded. A causal network cannot see the padding, and its labels are UNCHECKED."""

    graph: Graph
    labels: Int[Tensor, "batch token"]
    signature: Float[Tensor, "batch layer head head_feature statistic"] | None
    """Of the heads that each row holds."""

    def to(self, device: torch.device) -> "Batch":
        signature = None if self.signature is None else self.signature.to(device)
        return Batch(self.graph.map(lambda x: x.to(device)), self.labels.to(device), signature)


class Batches(Dataset):
    """`count` batches, each made from its index."""

    def __init__(self, count: int, batch: Callable[[int], Any]) -> None:
        self.count, self.batch = count, batch

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Any:
        return self.batch(index)


class Epoch(Dataset[Batch]):
    """One pass over `items`. Its order and its sampled heads follow from `key` alone."""

    def __init__(
        self, items: list[Item], reader: GraphReader, config: TrainingConfig, key: tuple[int, ...]
    ) -> None:
        self.reader, self.config, self.key, self.latest = reader, config, key, -1
        rng, size = np.random.default_rng(key), config.batch_size
        batches: list[tuple[Item, ...]] = []
        for store in dict.fromkeys(item.store for item in items):
            own = [items[i] for i in rng.permutation(len(items)) if items[i].store is store]
            for group in batched(own, size * BATCHES_PER_SORT, strict=False):
                by_length = sorted(group, key=lambda item: len(item.labels))
                batches += batched(by_length, size, strict=False)
        self.batches = [batches[i] for i in rng.permutation(len(batches))]

    def __len__(self) -> int:
        return len(self.batches)

    def __getitem__(self, index: int) -> Batch:
        items, rng = self.batches[index], np.random.default_rng((*self.key, index + 1))
        store = items[0].store
        heads = [self._heads(store.grid, rng) for _ in items]
        graphs = map(self.reader.graph, items, heads, strict=True)
        columns = zip(*(graph.tensors() for graph in graphs), strict=True)
        graph = Graph(
            *(pad_sequence([t[0] for t in column], batch_first=True) for column in columns)
        )
        # The next two are read during this step, unless several devices share the batches.
        if index == self.latest + 1:
            self.reader.expect(chain.from_iterable(self.batches[index + 1 : index + 3]))
        self.latest = index
        labels = [torch.from_numpy(item.labels) for item in items]
        padded = pad_sequence(labels, batch_first=True, padding_value=UNCHECKED)
        if not self.reader.takes_signatures:
            return Batch(graph, padded, None)
        signature = self.reader.signature(store).flatten(0, 1)
        return Batch(graph, padded, signature[torch.from_numpy(np.stack(heads))])

    def _heads(self, grid: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        layers, width = grid
        if self.config.heads is None:
            return np.arange(layers * width).reshape(layers, width)
        count = min(layers, self.config.layers)
        layer = ((np.arange(count) + rng.random()) * layers / count).astype(int)
        head = rng.random((count, width)).argsort(1)
        return layer[:, None] * width + (
            head if self.reader.takes_signatures else head[:, : self.config.heads]
        )
