"""Turn a dataset into examples, downloading it if need be."""

from collections import Counter

from lemon.errors import LemonError
from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.datasets import dataset_of
from pipeline.examples.rows import write_rows


def run(settings: Settings, dataset: str) -> None:
    data, link = dataset_of(settings, dataset), layout.INPUTS / dataset
    # An environment variable can name the files, and DVC does not run `check` again for that.
    if link.is_symlink() and link.resolve() != data.watched(dataset).resolve():
        (layout.CHECKED / "passed").unlink(missing_ok=True)
        raise LemonError(f"The files of {dataset} have moved since the last run. Run it again.")
    if not (examples := data.examples(settings.seed)):
        raise LemonError(f"The dataset {dataset} has no examples.")
    if data.objective.nodes == "response":
        examples = [
            x if x.response is None else x._replace(given=data.verdict(x, x.response))
            for x in examples
        ]
    write_rows(examples, layout.examples(dataset))
    splits = Counter(example.split for example in examples)
    print(f"{dataset}: " + ", ".join(f"{count} {split}" for split, count in sorted(splits.items())))
