"""Turn each response's character spans into token labels."""

from collections import Counter

import numpy as np
import polars as pl

from pipeline import layout
from pipeline.corpus import LABEL_SCHEMA, UNCHECKED, open_store
from pipeline.datasets import labeller
from pipeline.examples import Span, Verdict, read_examples, read_responses
from pipeline.settings import Settings


def run(settings: Settings, dataset: str, llm: str) -> None:
    examples = {example.id: example for example in read_examples(layout.examples(dataset))}
    store, data = open_store(dataset, llm), settings.data[dataset]
    label, rows = labeller(data.kind, data.path), []
    for response in read_responses(layout.responses(dataset, llm)):
        example, status, labels = examples[response.id], "skipped", []
        if response.id in store.entries:
            verdict = label(example, response.text)
            labels = token_labels(store.read(response.id, "ends"), verdict).tolist()
            status = "scored" if max(labels) > UNCHECKED else "unchecked"
        rows.append((example.id, example.source, example.task, example.split, status, labels))
    table = pl.DataFrame(rows, LABEL_SCHEMA, orient="row")
    table.write_parquet(layout.labels(dataset, llm), mkdir=True)
    print(f"{llm}: " + ", ".join(f"{n} {s}" for s, n in sorted(Counter(table["status"]).items())))


def token_labels(ends: np.ndarray, verdict: Verdict) -> np.ndarray:
    """1 where a token overlaps a wrong span, UNCHECKED where it overlaps no checked one, else 0."""
    starts = np.concatenate([[0], ends[:-1]])
    ends = np.maximum(ends, starts + 1)  # An empty token holds part of the next character.

    def touches(spans: list[Span]) -> np.ndarray:
        touched = np.zeros(len(ends), bool)
        for start, end in spans:
            touched |= (starts < end) & (ends > start) & (start < end)
        return touched

    labels = touches(verdict.wrong).astype(np.int8)
    if verdict.checked is not None:
        labels[~touches(verdict.checked)] = UNCHECKED
    return labels
