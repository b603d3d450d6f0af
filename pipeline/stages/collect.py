"""Write one digest for the whole pool's graphs and labels, which later stages depend on."""

from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.storage.digests import write_digest


def run(settings: Settings, dataset: str) -> None:
    data = layout.training_data(settings.training_datasets(dataset), settings.pool)
    write_digest(layout.pool_digest(dataset), *data, layout.checked(dataset) / "methods.json")
