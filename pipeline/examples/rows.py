"""The rows that pass between the first stages, and their Parquet form."""

import hashlib
import io
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import polars as pl

from lemon.claims.kinds import Kind
from lemon.files.atomic import write_atomically

Split = Literal["train", "validation", "test"]
Span = tuple[int, int]

INNOCENT = "innocent"
"""The task of prompts that attack nothing. They count as false alarms, and in no AUROC."""

TEST_SHARE = 0.2
VALIDATION_SHARE = 0.15


class Example(NamedTuple):
    """A prompt of a dataset, with a labelled response or with what a rule needs to label one."""

    id: str
    source: str
    """Examples of one source share a passage, and always a split."""
    task: str
    split: Split
    prompt: Any
    """Anything that `Conversation.to_json` gives, such as a string or a list of messages."""
    base_prompt: str | None = None
    """What an LLM without a chat template gets instead."""
    response: str | None = None
    """Text to replay. None has each LLM write its own."""
    truth: Any = None
    """What the dataset's `label` reads."""
    only_llm: str | None = None
    """The one LLM that gets this example, because the response is its own."""
    given: Any = None
    """The `Verdict` on a response that comes with the data. The stage `prepare` fills it in."""


class Response(NamedTuple):
    """What one LLM was shown and what it wrote, or is to replay. It holds no label."""

    id: str
    source: str
    prompt: Any
    text: str
    fitted: bool = True
    """False if the LLM was not asked, because the prompt left no room for an answer."""


class Verdict(NamedTuple):
    """A response's labels, as character spans."""

    wrong: list[Span]
    checked: list[Span] | None = None
    """The only text that counts. None is all of it; [] is a response that cannot be checked."""
    kinds: Sequence[Kind | None] = ()
    """Of each wrong span, where the dataset tells."""
    evidence: str | None = None
    """Text of the prompt that a right answer rests on."""


_JSON_FIELDS = ("prompt", "truth", "given")


def write_rows(rows: Iterable[Example] | Iterable[Response], path: Path) -> None:
    table = [
        {k: json.dumps(v) if k in _JSON_FIELDS else v for k, v in row._asdict().items()}
        for row in rows
    ]
    content = io.BytesIO()
    pl.DataFrame(table, infer_schema_length=None).write_parquet(content)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content.getvalue())


def read_examples(path: Path) -> list[Example]:
    return [Example(**row) for row in _read(path)]


def read_responses(path: Path) -> list[Response]:
    return [Response(**row) for row in _read(path)]


def _read(path: Path) -> Iterable[dict[str, Any]]:
    for row in pl.read_parquet(path).iter_rows(named=True):
        yield {k: json.loads(v) if k in _JSON_FIELDS else v for k, v in row.items()}


def draw(*key: object) -> float:
    """A number in [0, 1) fixed by `key`, so that no choice depends on what else is in the data."""
    digest = hashlib.sha256(json.dumps(key).encode()).digest()
    return int.from_bytes(digest[:6]) / 2**48


def carved_split(source: str, test_share: float = TEST_SHARE) -> Split:
    """The split of a source in a dataset that has no test split of its own."""
    return "test" if draw("test", source) < test_share else training_split(source)


def training_split(source: str) -> Split:
    """Carve validation sources out of the training ones."""
    return "validation" if draw("validation", source) < VALIDATION_SHARE else "train"
