"""Each kind of dataset gives examples and labels. To add one, write its file and list it here."""

from pipeline.config.settings import PARAMS, Settings, check_known
from pipeline.config.validation import validated
from pipeline.datasets import (
    defacto,
    file,
    qa_feedback,
    ragtruth,
    records,
    redbench,
    secrets,
    tensortrust,
)
from pipeline.datasets.base import Dataset
from pipeline.datasets.edits.dataset import Edits
from pipeline.datasets.injections.dataset import Injections, InjectionsDetection
from pipeline.datasets.xquad.dataset import XQuad

DATASETS: dict[str, type[Dataset]] = {
    "records": records.Records,
    "ragtruth": ragtruth.RagTruth,
    "defacto": defacto.DeFacto,
    "qa-feedback": qa_feedback.QaFeedback,
    "xquad": XQuad,
    "edits": Edits,
    "file": file.File,
    "secrets": secrets.Secrets,
    "injections": Injections,
    "injections-detection": InjectionsDetection,
    "tensortrust": tensortrust.TensorTrust,
    "tensortrust-detection": tensortrust.TensorTrustDetection,
    "redbench": redbench.RedBench,
}


def dataset_of(settings: Settings, name: str) -> Dataset:
    """The entry `name` of `data`, with its own settings validated."""
    data = settings.data[name]
    check_known(f"data.{name}.kind", [data.kind], list(DATASETS))
    return validated(DATASETS[data.kind], data.model_extra, PARAMS, "data", name)
