"""Record a pool LLM's graphs and labels in the folder that training depends on."""

from pipeline import layout
from pipeline.digests import write_digest
from pipeline.settings import Settings


def run(settings: Settings, dataset: str, llm: str) -> None:
    inputs = (layout.graphs(dataset, llm), layout.labels(dataset, llm))
    write_digest(layout.enrolment(dataset, llm), *inputs)
