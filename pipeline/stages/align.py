"""Label each node of an LLM's graphs from the dataset's verdict on its response."""

from collections import Counter

import polars as pl

from lemon.errors import LemonError
from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.corpus.items import LABEL_SCHEMA, UNCHECKED, Details, open_store
from pipeline.datasets import dataset_of
from pipeline.examples.rows import read_examples, read_responses
from pipeline.storage.digests import write_digest


def run(settings: Settings, dataset: str, llm: str) -> None:
    data, store = dataset_of(settings, dataset), open_store(dataset, llm)
    examples = {example.id: example for example in read_examples(layout.examples(dataset))}
    answered = [(examples[r.id], r.text) for r in read_responses(layout.responses(dataset, llm))]
    if data.replayed and any(example.response is None for example, _ in answered):
        raise LemonError(
            f"{data.path} has no 'response' column. To label fresh responses, take {dataset} out "
            f"of `datasets` and run `python -m pipeline.export {dataset} FILE.jsonl`."
        )
    stored = [(example, text) for example, text in answered if example.id in store.entries]
    if data.objective.reads_turns:
        stored = [(example, store.texts[example.id].response) for example, _ in stored]
    verdicts = data.verdicts(stored, settings.compute.device)
    known = {example.id: verdict for (example, _), verdict in zip(stored, verdicts, strict=True)}
    rows = []
    for example, _ in answered:
        labels, details = [], Details()
        if example.id in known:
            judged = known[example.id], store.bounds(example.id)
            labels = data.objective.labels(*judged).tolist()
            details = data.objective.details(*judged)
        status = "skipped" if not labels else "scored" if max(labels) > UNCHECKED else "unchecked"
        names = example.id, example.source, example.task, example.split
        rows.append((*names, status, labels, details.kinds, details.evidence, data.groups(example)))
    table, output = pl.DataFrame(rows, LABEL_SCHEMA, orient="row"), layout.labels(dataset, llm)
    table.write_parquet(output, mkdir=True)
    inputs = (layout.graphs(dataset, llm), layout.checked(dataset) / "objective")
    write_digest(layout.labels_digest(dataset, llm), output, *inputs)
    print(f"{llm}: " + ", ".join(f"{n} {s}" for s, n in sorted(Counter(table["status"]).items())))
