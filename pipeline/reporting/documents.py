"""A dataset's result as one screen of text, and as Markdown with every table."""

import textwrap
from typing import NamedTuple

import polars as pl

from pipeline.evaluation.averages import MEAN
from pipeline.reporting import prose, tables
from pipeline.reporting.formats import Table, markdown_table, plain_table
from pipeline.reporting.wording import wording_of

SCREEN_WIDTH = 80


class Section(NamedTuple):
    title: str
    tables: list[Table]
    notes: list[str]


def sections(cells: pl.DataFrame) -> list[Section]:
    """One per task, or mean of tasks."""
    result = []
    for (task,), group in tables.zero_shot(cells).group_by("task", maintain_order=True):
        title, whole = "Mean over tasks" if task == MEAN else task, tables.unablated(group)
        shown = [tables.by_holdout(whole), tables.measures(whole), tables.ablations(group)]
        if cells["nodes"][0] == "response":
            shown.insert(0, tables.responses(group))
        if not group["auroc"].count() and group["false_alarms"].count():
            title = f"{title}: {wording_of(cells).wholes} flagged, in percent"
            shown = [tables.false_alarms(group)]
        result.append(Section(title, list(filter(None, shown)), prose.notes(group)))
    return result


def screen(cells: pl.DataFrame) -> str:
    blocks = [textwrap.fill(prose.finding(cells), SCREEN_WIDTH, break_on_hyphens=False)]
    title = f"{cells['dataset'][0]}: {wording_of(cells).auroc} × 100 on each held-out LLM"
    if table := tables.compact(tables.headline(cells)):
        return "\n\n".join([f"{title} (95% interval)", plain_table(table), *blocks]) + "\n"
    return f"{cells['dataset'][0]}: no table\n{blocks[0]}\n"


def markdown(cells: pl.DataFrame, preface: str = "") -> str:
    blocks = [f"# {cells['dataset'][0]}", preface, prose.finding(cells), prose.provenance(cells)]
    for title, shown, notes in sections(cells):
        blocks += [f"## {title}", *map(markdown_table, shown), *notes]
    blocks += ["## How to read the tables", *prose.key(cells), markdown_table(prose.legend(cells))]
    return "\n\n".join(filter(None, blocks)) + "\n"
