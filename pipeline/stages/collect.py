"""Record a pool LLM's evaluation in the folder that the report of all holdouts depends on."""

from pipeline import layout
from pipeline.digests import write_digest
from pipeline.settings import Settings


def run(settings: Settings, dataset: str, llm: str) -> None:
    write_digest(layout.evaluation(dataset, "all") / llm, layout.evaluation(dataset, llm))
