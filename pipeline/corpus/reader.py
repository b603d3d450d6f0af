"""Stored arrays as graphs."""

from collections.abc import Iterable
from dataclasses import fields

import numpy as np
import torch
from tensorstore import Future
from torch import Tensor

from lemon.attention.features import GUARDED
from lemon.attention.graph import Graph
from lemon.attention.selection import Selection
from lemon.claims.baseline import Replayed, baseline_of
from lemon.guarding.signature import guard_baseline, guard_signature
from lemon.nn.config import NetworkConfig
from lemon.scorer import Scorer
from lemon.signature.statistics import signature_of
from lemon.trained import TrainedMonitor
from pipeline.corpus.items import Item, probe_items
from pipeline.storage.store import EDGES, FAITHFUL, HARMLESS, PAIRED, PROBE, Store


class GraphReader:
    """Reads a response's graph, and keeps what it has read until its budget is spent.

    For a `network`, graphs and signatures hold just what that reads. Otherwise they hold all that
    their store has.
    """

    def __init__(self, cache_gb: float = 0, network: NetworkConfig | None = None) -> None:
        self.room, self.features = cache_gb * 1e9, network.features if network else None
        self.takes_signatures = bool(network and network.signatures)
        self.guards = bool(network and network.guard)
        self.cache: dict[Item, list[np.ndarray]] = {}
        self.coming: dict[Item, dict[str, Future]] = {}
        self.signatures: dict[Store, Tensor] = {}

    def graph(self, item: Item, heads: np.ndarray | None = None) -> Graph:
        """`heads` picks heads by flat index, and its shape becomes (layer, head)."""
        if (arrays := self.cache.get(item)) is None:
            arrays = self._read(item)
            if (size := sum(array.nbytes for array in arrays)) <= self.room:
                self.cache[item], self.room = arrays, self.room - size
        return self._selection(item.store).graph(_graph(arrays, heads))

    def expect(self, items: Iterable[Item]) -> None:
        """Start reading these in the background, and forget any others that were expected."""
        wanted = (item for item in items if item not in self.cache)
        self.coming = {item: self.coming.get(item) or self._start(item) for item in wanted}

    def signature(self, store: Store) -> Tensor:
        if store not in self.signatures:
            items = probe_items(store, PAIRED if self.guards else PROBE)
            graphs = [_graph(self._read(item)) for item in items]
            if self.guards:
                texts = [store.texts[item.id].response for item in items]
                whole = guard_signature(
                    graphs, texts, [item.read("ends").tolist() for item in items]
                )
            else:
                whole = signature_of(graphs, store.features)
            self.signatures[store] = self._selection(store).signature(whole)
        return self.signatures[store]

    def scorer(self, monitor: TrainedMonitor, store: Store) -> Scorer:
        """It scores this reader's graphs from `store`."""
        if not monitor.network.config.signatures:
            store.require(*EDGES)
        features, source = self.features or store.features, str(store.path)
        scorer = Scorer(monitor, store.grid[0], lambda: self.signature(store), features, source)
        if scorer.revises:
            probes = probe_items(store, FAITHFUL)
            scorer.baseline = baseline_of(scorer, (replayed(x, self.graph(x)) for x in probes))
        if scorer.guards:
            scorer.baseline = guard_baseline(
                scorer, [*map(self.graph, probe_items(store, HARMLESS))]
            )
        return scorer

    def _selection(self, store: Store) -> Selection:
        present = store.features
        if self.guards:
            present = present.model_copy(update={"statistics": GUARDED.statistics})
        return Selection(present, self.features or present, str(store.path))

    def _start(self, item: Item) -> dict[str, Future]:
        edges = not self.takes_signatures if self.features else EDGES[0] in item.store.folders
        focus = {"focus"} & item.store.folders.keys()
        names = ("heads", "tokens", *focus, *(EDGES if edges else ()))
        return {name: item.store.start_reading(item.id, name) for name in names}

    def _read(self, item: Item) -> list[np.ndarray]:
        readings = self.coming.pop(item, None) or self._start(item)
        arrays = {name: item.store.result(reading) for name, reading in readings.items()}
        return [arrays.get(field.name, arrays["heads"][..., :0]) for field in fields(Graph)]


def replayed(item: Item, graph: Graph) -> Replayed:
    text, passages = item.store.texts[item.id]
    return Replayed(graph, text, item.store.bounds(item.id).tolist(), passages)


def _graph(arrays: list[np.ndarray], heads: np.ndarray | None = None) -> Graph:
    *per_head, tokens = arrays
    if heads is not None:
        flat = (a.reshape(len(a), a.shape[1] * a.shape[2], a.shape[3]) for a in per_head)
        per_head = [array.take(heads, axis=1) for array in flat]
    features, weight, lag, focus, own = (torch.from_numpy(x)[None] for x in (*per_head, tokens))
    return Graph(features.float(), weight.float(), lag.long(), focus.long(), own)
