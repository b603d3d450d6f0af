"""Replay labelled rows through one LLM, into a store that training can read."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.config.catalog import LLM
from pipeline.config.progress import progress
from pipeline.corpus.items import Details, Item
from pipeline.datasets.file import name_of
from pipeline.examples.rows import Response, draw
from pipeline.inference.extraction import array_names, extract
from pipeline.inference.planning import entries_of, plan
from pipeline.local.rows import Labelled
from pipeline.objectives.jailbreak import last_node_label
from pipeline.storage.store import Arrays, Origin, Store
from pipeline.storage.writing import Header, write_store

if TYPE_CHECKING:
    from lemon.monitored import Monitored

CHUNK = 64
"""How many rows share forward passes and lie in memory at once."""


def items_of(monitored: "Monitored", rows: Sequence[Labelled], path: Path) -> dict[Item, Labelled]:
    """Rows that have no answer, or that do not fit the LLM's context, are left out."""
    store = _store(monitored, rows, path)
    wrong = [row.is_placed for row in rows if row.wrong]
    items = {}
    for name in store.entries:
        row, bounds = rows[int(name)], store.bounds(name)
        labels = last_node_label(row.wrong, bounds) if row.response is None else row.labels(bounds)
        # Were all faithful tokens to count against only some wrong ones, token scores would sink.
        placed = row.is_placed if row.wrong else draw("placed", name) * len(wrong) < sum(wrong)
        details = Details(placed=placed)
        items[Item(store, name, row.source, row.task, labels, details=details)] = row
    return items


def _store(monitored: "Monitored", rows: Sequence[Labelled], path: Path) -> Store:
    llm, shape = LLM(monitored.model, monitored.encoder), monitored.monitor.network.config
    responses, of_prompts = [], monitored.monitor.objective == "jailbreak"
    for index, row in enumerate(rows):
        with row.row.blamed():  # The chat template may refuse it.
            (llm.encoder.split if of_prompts else llm.encoder.prompt)(row.conversation)
        prompt = row.conversation.to_json()
        responses.append(Response(str(index), name_of(prompt), prompt, row.response or ""))
    planned = plan(llm, sorted(responses, key=lambda response: response.source), of_prompts)
    names = array_names(edges=not shape.signatures, hidden=False)

    def arrays() -> Iterator[Arrays]:
        for start in range(0, len(planned), CHUNK):
            found = dict(extract(llm, chunk := planned[start : start + CHUNK], names))
            yield from (found[row.id] for row in chunk)

    texts = {row.id: row.texts for row in planned if row.texts}
    header = Header(Origin("", ""), str(llm.model.dtype), None, texts)
    write_store(path, header, entries_of(planned), progress(arrays(), "Replaying", len(planned)))
    return Store(path)
