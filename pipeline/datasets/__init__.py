"""Each kind of dataset has a `load(path, seed)` that gives examples, and a way to label them."""

from collections.abc import Callable
from pathlib import Path

from pipeline.datasets import file, ragtruth, records, rule
from pipeline.examples import Example, Verdict

LOADERS: dict[str, Callable[[Path, int], list[Example]]] = {
    "records": records.load,
    "ragtruth": ragtruth.load,
    "file": file.load,
}


def labeller(kind: str, path: Path) -> Callable[[Example, str], Verdict]:
    return rule.Rule(records.read_domains(path)).label if kind == "records" else _given_spans


def _given_spans(example: Example, response: str) -> Verdict:
    return Verdict(wrong=example.truth)
