"""A team's labelled rows."""

import warnings
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from lemon.errors import LemonError
from lemon.files import labels
from lemon.files.record import plain
from lemon.files.row import Row
from lemon.files.scoring import Reading
from lemon.llm.conversation import Conversation
from lemon.llm.reasoning import answer_start
from pipeline.datasets.file import source_of
from pipeline.examples.rows import Span, Verdict
from pipeline.objectives.hallucination import token_labels

MAX_ROWS = 100_000

Rows = Iterable[Row | Mapping[str, Any]]


class Labelled(NamedTuple):
    row: Row
    conversation: Conversation
    response: str | None
    """None for a jailbreak monitor."""
    wrong: bool
    """Whether the response is wrong, or the prompt is an attack."""
    spans: list[Span]
    task: str
    source: str

    @property
    def is_placed(self) -> bool:
        """Whether each token has a label of its own. A prompt has only one to label."""
        return self.response is None or not self.wrong or bool(self.spans)

    def labels(self, bounds: np.ndarray) -> np.ndarray:
        """Of the tokens between `bounds`. Without spans, each has the response's."""
        if self.spans:
            return token_labels(Verdict(self.spans), bounds)
        return np.full(len(bounds) - 1, self.wrong, np.int8)


def read_labelled(rows: Rows, reading: Reading, all_faithful: bool = False) -> list[Labelled]:
    """Among labelled rows, a broken one is an error: leaving it out could bias figures."""
    if not (some := list(islice(rows, MAX_ROWS + 1))) or len(some) > MAX_ROWS:
        raise LemonError(f"Give between 1 and {MAX_ROWS:,} rows.")
    result, unread, tasks = [], [], labels.Spellings()
    for index, given in enumerate(some):
        row = given if isinstance(given, Row) else Row(f"item {index}", plain(given))
        if isinstance(record := reading.record(row), str):
            if not all_faithful:
                raise row.error(record)
            unread.append(row.error(record))
            continue
        if record.response is None:
            wrong, spans = labels.is_attack(row), list[Span]()
        elif not all_faithful:
            wrong, spans = labels.label_of(row, record.response)
            spans = [span for span in spans if span[1] > answer_start(record.response)]
        elif any(map(row.has, labels.COLUMNS)):
            raise row.error("it has a label, but errors are only made in rows that have none")
        else:
            wrong, spans = False, []
        task = "" if (name := row.get("task")) is None else " ".join(str(name).split())
        names = tasks.of(task or "all"), source_of(row, record.conversation.to_json())
        result.append(Labelled(row, record.conversation, record.response, wrong, spans, *names))
    if unread and not result:
        raise unread[0]
    if unread:
        note = f"Rows that cannot be read are left out: {len(unread):,}, first {unread[0]}"
        warnings.warn(note.encode("unicode_escape").decode(), stacklevel=2)
    return result
