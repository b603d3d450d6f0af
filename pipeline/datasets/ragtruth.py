"""RAGTruth (Niu et al., 2024): responses to retrieval prompts, with spans marked by annotators.

A span with `implicit_true` counts as wrong: it is not supported by the prompt, which is what a
monitor can judge. Upstream's `quality` column is ignored. Some copies lack it, and they should
give the same rows.
"""

from pathlib import Path
from typing import Literal

import polars as pl

from lemon.errors import LemonError
from pipeline.datasets.downloaded import Downloaded, Url
from pipeline.datasets.marks import Kind, Mark, Marked, truth_of
from pipeline.examples.rows import Example, training_split

COMMIT = "c103204b9ce28d6bbad859304bf30de72b8ed8fe"
RESPONSES, SOURCES = "response.jsonl", "source_info.jsonl"

_SPAN = pl.Struct({"start": pl.Int64, "end": pl.Int64, "text": pl.String, "label_type": pl.String})
_KINDS: dict[str | None, Kind] = {
    "Evident Conflict": "contradiction",
    "Subtle Conflict": "contradiction",
    "Evident Baseless Info": "addition",
    "Subtle Baseless Info": "addition",
}
_RESPONSE = dict.fromkeys(("source_id", "model", "split", "response"), pl.String)
_SOURCE = dict.fromkeys(("source_id", "task_type", "prompt"), pl.String)


class RagTruth(Marked, Downloaded):
    name = "ragtruth"
    description = (
        "Other LLMs answered retrieval prompts, and each LLM here replays their responses."
    )
    credit = "RAGTruth is by Niu et al. (2024), under the MIT licence."

    url: Url = f"https://raw.githubusercontent.com/ParticleMedia/RAGTruth/{COMMIT}/dataset"
    sha256: dict[str, str | None] = {
        RESPONSES: "e4c2e4ac24fff676d8984cc61c35d791612fadc58015335d97dd632375e18073",
        SOURCES: "0dffc26ea9f3c1c3d7c7e8336b56ef1646e3cec876edffcca3c9c624d12d578b",
    }
    writers: dict[Literal["train", "test"], dict[str, list[str]]] | None = None
    """By upstream's split and task, the LLMs whose responses are taken. None takes them all."""

    @property
    def labelled_by(self) -> str:
        return "labelled by RAGTruth's annotators"

    def examples(self, seed: int) -> list[Example]:
        """In an order of their own, so that any files that hold the rows give the same result."""
        folder = self.folder()
        responses = _read(folder / RESPONSES, {**_RESPONSE, "labels": pl.List(_SPAN)})
        rows = responses.join(_read(folder / SOURCES, _SOURCE), on="source_id", how="left")
        if len(lost := rows.filter(pl.col("prompt").is_null())):
            raise LemonError(f"{folder / SOURCES} lacks the source {lost['source_id'][0]}.")
        chosen = self._chosen(rows, folder).sort("source_id", "model")
        return [_example(row, folder) for row in chosen.iter_rows(named=True)]

    def _chosen(self, rows: pl.DataFrame, folder: Path) -> pl.DataFrame:
        if self.writers is None:
            return rows
        keys = ["split", "task_type", "model"]
        wanted = [
            (split, task, writer)
            for split, tasks in self.writers.items()
            for task, writers in tasks.items()
            for writer in writers
        ]
        if missing := sorted(set(wanted) - set(rows.select(keys).iter_rows())):
            split, task, writer = missing[0]
            raise LemonError(f"{folder / RESPONSES} has no {split} response to {task} by {writer}.")
        table = pl.DataFrame(wanted, dict.fromkeys(keys, pl.String), orient="row")
        return rows.join(table, on=keys, how="semi")


def _example(row: dict, folder: Path) -> Example:
    source, text = row["source_id"], row["response"]
    name = f"{source}/{row['model']}"
    if any(text[span["start"] : span["end"]] != span["text"] for span in row["labels"]):
        raise LemonError(f"{folder / RESPONSES}: a span of {name} does not match its text.")
    return Example(
        id=name,
        source=source,
        task=row["task_type"],
        split="test" if row["split"] == "test" else training_split(source),
        prompt=row["prompt"],
        response=text,
        truth=truth_of(
            Mark(x["start"], x["end"], _KINDS.get(x["label_type"])) for x in row["labels"]
        ),
    )


def _read(path: Path, required: dict) -> pl.DataFrame:
    try:
        table = pl.read_ndjson(path, schema=required)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise LemonError(f"Cannot read {path}: {error}") from error
    for field in required:
        if (missing := table[field].is_null().arg_true()).len():
            raise LemonError(f"{path}: row {missing[0] + 1} has no {field!r}.")
    return table
