"""Write one digest for the whole pool's graphs and labels, which later stages depend on."""

from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.storage.digests import write_digest


def run(settings: Settings, dataset: str) -> None:
    data = layout.training_data(settings.training_datasets(dataset), settings.pool)
    methods = layout.checked(dataset) / "methods.json"
    write_digest(layout.pool_digest(dataset), *data, methods, layout.START)
