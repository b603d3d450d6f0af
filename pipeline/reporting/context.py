"""The columns that say where cells came from, so that any table can be made from cells alone."""

import os
import subprocess
from pathlib import Path

import polars as pl

from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.datasets import dataset_of
from pipeline.evaluation.averages import ROW_SCHEMA
from pipeline.storage.digests import digest

COMMIT = "LEMON_COMMIT"
"""A variable that names the commit, where the code that runs is a copy."""


def with_context(cells: pl.DataFrame, settings: Settings, dataset: str) -> pl.DataFrame:
    source = dataset_of(settings, dataset)
    llms = sorted({*settings.pool, *settings.holdouts()})
    context = {
        "leave_out": settings.leave_out,
        "judge": source.labelled_by,
        "dataset": dataset,
        "nodes": source.objective.nodes,
        "objective": source.objective.name,
        "monitor": settings.monitors[0],
        "pool": " ".join(settings.pool),
        "data": digest(*(layout.labels(dataset, llm) for llm in llms))[:8],
        "commit": commit(),
    }
    return cells.with_columns(**{name: pl.lit(text, pl.String) for name, text in context.items()})


def commit() -> str | None:
    """The project's commit, if it has one. It ends in `-dirty` when tracked files differ."""
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    described = subprocess.run(command, capture_output=True, text=True).stdout.strip()
    return os.environ.get(COMMIT, described) or None


def read_cells(path: Path) -> pl.DataFrame:
    """A name or a hash may look like a number. An older table lacks the newer measures."""
    texts = ("holdout", "task", "pool", "data", "commit")
    cells = pl.read_csv(
        path, infer_schema_length=None, schema_overrides=dict.fromkeys(texts, pl.String)
    )
    return pl.concat([cells, pl.DataFrame(schema=ROW_SCHEMA)], how="diagonal_relaxed")
