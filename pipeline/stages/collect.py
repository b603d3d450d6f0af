"""Write one digest for the whole pool's graphs and labels, which later stages depend on."""

from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.storage.digests import write_digest


def run(settings: Settings, dataset: str) -> None:
    names = settings.training_datasets(dataset)
    digests = (layout.labels_digest(name, llm) for name in names for llm in settings.pool)
    # A text network also learns from examples that are in no LLM's sample.
    others = (*map(layout.examples, names), layout.checked(dataset) / "methods.json")
    write_digest(layout.pool_digest(dataset), *digests, *others)
