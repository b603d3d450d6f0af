"""A team's own file. docs/own-data.md gives its columns."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from lemon.files.columns import Choices
from lemon.files.labels import Spellings, wrong_spans
from lemon.files.row import Row
from lemon.files.rows import read_rows
from pipeline.datasets.base import Dataset
from pipeline.examples.rows import Example, Split, carved_split, training_split
from pipeline.objectives import HALLUCINATION
from pipeline.storage.digests import text_digest

_SPLITS: dict[str, Split] = {
    "train": "train",
    "validation": "validation",
    "val": "validation",
    "dev": "validation",
    "test": "test",
}


def load(
    path: Path,
    columns: Choices | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> list[Example]:
    """If any row has a response, all need one. Otherwise each LLM writes its own."""
    rows = list(read_rows(path, columns=columns, encoding=encoding, sheet=sheet))
    answered = any(row.record(answered=None).response is not None for row in rows)
    given, tasks = {_split(row) for row in rows}, Spellings()
    examples, seen, splits = [], Counter[str](), dict[str, Split]()
    for row in rows:
        conversation, response, _ = row.record(answered)
        prompt = conversation.to_json()
        name, source = name_of(prompt), source_of(row, prompt)
        split = _assigned(row, source, given)
        for shared, key in (("source", source), ("prompt", name)):
            if (other := splits.setdefault(f"{shared} {key}", split)) != split:
                raise row.error(
                    f"its {shared} is in both {other} and {split}, which would leak. "
                    "Give rows that share a prompt one 'source', and a source one 'split'"
                )
        # Named by content and not by row, so that nothing depends on blank or title rows.
        seen[name] += 1
        examples.append(
            Example(
                id=f"{name}/{seen[name]}",
                source=source,
                task=tasks.of(_task(row)),
                split=split,
                prompt=prompt,
                response=response,
                truth=None if response is None else wrong_spans(row, response),
                only_llm=_optional(row, "only_llm"),
            )
        )
    return examples


def _optional(row: Row, column: str) -> str | None:
    value = row.get(column)
    return None if value is None else str(value).strip() or None


def name_of(prompt: Any) -> str:
    return text_digest([json.dumps(prompt)])[:12]


def source_of(row: Row, prompt: Any) -> str:
    return _optional(row, "source") or name_of(prompt)


def _task(row: Row) -> str:
    """It becomes a heading and a CSV field, so it cannot be markup or a formula."""
    task = _optional(row, "task") or "all"
    if not re.fullmatch(r"\w[\w .-]{0,39}", task) or task == "mean":
        raise row.error(
            f"'task' is {task[:50]!r}; use a short name of letters and digits, not 'mean'"
        )
    return task


def _split(row: Row) -> Split | None:
    name = _optional(row, "split")
    if name and name.casefold() not in _SPLITS:
        raise row.error(f"'split' is {name!r}; write train, validation or test")
    return _SPLITS[name.casefold()] if name else None


def _assigned(row: Row, source: str, given: set[Split | None]) -> Split:
    """The row's own split. Those that the file lacks are carved out of its training sources."""
    split = _split(row)
    if split is None and given != {None}:
        raise row.error("'split' is empty, though other rows have one")
    if split in ("test", "validation"):
        return split
    drawn = training_split(source) if "test" in given else carved_split(source)
    return "train" if drawn in given else drawn


class File(Dataset):
    objective = HALLUCINATION
    description = "The prompts, responses and labels come from a file of your own."
    replayed = True

    path: Path
    columns: dict[str, str | list[str] | None] | None = None
    """The column that plays each role, where its name does not tell."""
    encoding: str = "utf-8"
    sheet: str | None = None

    @property
    def labelled_by(self) -> str:
        return "labelled in the file"

    def examples(self, seed: int) -> list[Example]:
        return load(self.path, **self.model_dump(exclude={"path"}, exclude_defaults=True))
