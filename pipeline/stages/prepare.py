"""Turn a dataset into examples."""

from collections import Counter

from pipeline import layout
from pipeline.datasets import LOADERS
from pipeline.examples import write_rows
from pipeline.settings import Settings


def run(settings: Settings, dataset: str) -> None:
    data = settings.data[dataset]
    examples = LOADERS[data.kind](data.path, settings.seed)
    write_rows(examples, layout.examples(dataset))
    splits = Counter(example.split for example in examples)
    print(f"{dataset}: " + ", ".join(f"{count} {split}" for split, count in sorted(splits.items())))
