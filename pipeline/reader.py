"""Stored arrays as graphs."""

from dataclasses import fields

import numpy as np
import torch

from lemon.attention.graph import Graph
from pipeline.corpus import Item


class GraphReader:
    """Reads a response's graph, and keeps what it has read until its budget is spent."""

    def __init__(self, cache_gb: float = 0) -> None:
        self.room = cache_gb * 1e9
        self.cache: dict[Item, list[np.ndarray]] = {}

    def graph(self, item: Item, cells: np.ndarray | None = None) -> Graph:
        """`cells` picks cells by flat index, and its shape becomes (layer, head)."""
        if (arrays := self.cache.get(item)) is None:
            arrays = [item.read(field.name) for field in fields(Graph)]
            if (size := sum(array.nbytes for array in arrays)) <= self.room:
                self.cache[item], self.room = arrays, self.room - size
        *per_cell, tokens = arrays
        if cells is not None:
            per_cell = [a.reshape(len(a), -1, a.shape[-1]).take(cells, axis=1) for a in per_cell]
        features, weight, lag = (torch.from_numpy(array)[None] for array in per_cell)
        return Graph(features.float(), weight.float(), lag.long(), torch.from_numpy(tokens)[None])
