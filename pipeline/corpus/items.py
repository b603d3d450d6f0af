"""An LLM's stored graphs, joined with their token labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lemon.attention.features import columns
from lemon.errors import LemonError
from pipeline.config import layout
from pipeline.examples.rows import Response, read_responses
from pipeline.storage.digests import digest
from pipeline.storage.store import PROBE, Origin, Store, StoreError

UNCHECKED = -1
"""The label of a token that counts neither in training nor in a cell."""
NO_KIND = -1
"""The kind of a token that is not wrong, or whose dataset does not say how."""

LABEL_SCHEMA = pl.Schema(
    [
        *((name, pl.String()) for name in ("id", "source", "task", "split", "status")),
        *((name, pl.List(pl.Int8)) for name in ("labels", "kinds")),
        ("evidence", pl.String()),
        ("groups", pl.List(pl.String)),
    ]
)


class Details(NamedTuple):
    """What a dataset says of a response besides its labels."""

    kinds: list[int] | None = None
    """For each token, an index into `KINDS`, or NO_KIND."""
    evidence: str | None = None
    placed: bool = True
    """False if the labels only say whether the response is wrong, and not where."""


class OneClassError(LemonError):
    """Responses that nothing can be learned from."""


@dataclass(frozen=True, eq=False)
class Item:
    """One labelled response. Its arrays stay on disk until they are read."""

    store: Store
    id: str
    source: str
    task: str
    labels: np.ndarray
    prompt: Callable[[], Any] = lambda: None
    skipped: int = 0
    """How many nodes at the start are left out."""
    dataset: str = ""
    details: Details = field(default_factory=Details)
    answer: Callable[[], str] = str

    def read(self, array: str) -> np.ndarray:
        return self.store.read(self.id, array, self.skipped)

    def last(self) -> "Item":
        """Only its last node, which is where a prompt gets its score."""
        return replace(self, labels=self.labels[-1:], skipped=self.skipped + len(self.labels) - 1)

    def head_features(self, *names: str) -> np.ndarray:
        """(token, layer, head, name)"""
        return self._named("heads", self.store.features.heads, names)

    def token_features(self, *names: str) -> np.ndarray:
        """(token, name)"""
        return self._named("tokens", self.store.features.tokens, names)

    def _named(self, array: str, present: Sequence[str], names: Sequence[str]) -> np.ndarray:
        return self.read(array)[..., columns(present, names, str(self.store.path))]

    def widths(self) -> np.ndarray:
        """Each token's number of characters."""
        return np.diff(self.store.bounds(self.id))[self.skipped :]


def probe_items(store: Store, start: str = PROBE) -> list[Item]:
    """They have no labels."""
    return [Item(store, name, name, "", np.empty(0)) for name in store.probes(start)]


def open_store(dataset: str, llm: str) -> Store:
    return Store(layout.graphs(dataset, llm), Origin(llm, digest(layout.responses(dataset, llm))))


class Corpus:
    def __init__(self, dataset: str, llm: str) -> None:
        self.store, self.responses = open_store(dataset, llm), layout.responses(dataset, llm)
        self.dataset, path = dataset, layout.labels(dataset, llm)
        self.labels = pl.read_parquet(path)
        stored = self.labels.filter(pl.col("status") != "skipped")
        lengths = dict(stored.select("id", pl.col("labels").list.len()).iter_rows())
        if lengths != {name: entry.length for name, entry in self.store.entries.items()}:
            raise StoreError(f"{path} was not aligned with {layout.graphs(dataset, llm)}.")

    def split(self, split: str) -> list[Item]:
        rows = self.labels.filter(split=split, status="scored")
        return [
            Item(
                self.store,
                row["id"],
                row["source"],
                row["task"],
                np.array(row["labels"], np.int8),
                partial(self._field, row["id"], "prompt"),
                dataset=self.dataset,
                details=Details(row["kinds"], row["evidence"]),
                answer=partial(self._field, row["id"], "text"),
            )
            for row in rows.iter_rows(named=True)
        ]

    def _field(self, name: str, field: str) -> Any:
        return getattr(self._responses[name], field)

    @cached_property
    def _responses(self) -> dict[str, Response]:
        return {response.id: response for response in read_responses(self.responses)}


def read_split(datasets: Sequence[str], llms: Sequence[str], split: str) -> list[Item]:
    """Several LLMs' responses to learn from. Both classes must be among them."""
    items = [item for name in datasets for llm in llms for item in Corpus(name, llm).split(split)]
    for label, name in ((1, "wrong"), (0, "faithful")):
        if not any(label in item.labels for item in items):
            raise OneClassError(
                f"The {len(items)} {split} responses of {', '.join(datasets)} for "
                f"{', '.join(llms)} have no {name} token. A monitor needs both kinds: add examples."
            )
    return items
