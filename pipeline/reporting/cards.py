"""A released monitor's model card."""

from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import StrictUndefined, Template

from pipeline.evaluation.averages import MEAN
from pipeline.methods.names import CONTROL, LIVE
from pipeline.reporting import prose, tables
from pipeline.reporting.formats import (
    MISSING,
    Cell,
    Table,
    auroc,
    markdown_table,
    response_auroc,
    without_blanks,
)
from pipeline.reporting.wording import wording_of


def card(
    own: dict[str, pl.DataFrame],
    elsewhere: dict[str, pl.DataFrame],
    guards: bool = False,
    **facts: Any,
) -> str:
    """`own` has cells on held-out LLMs, and `elsewhere` those of these weights on other data."""
    cells = next(iter(own.values()))
    template = "card-guard.md" if guards else wording_of(cells).card
    source = Path(__file__).with_name(template).read_text(encoding="utf-8")
    return Template(source, undefined=StrictUndefined, keep_trailing_newline=True).render(
        facts,
        method=cells["monitor"][0],
        holdouts=[name for name in cells["holdout"].unique(maintain_order=True) if name != MEAN],
        provenances={name: prose.provenance(some) for name, some in own.items()},
        tables={name: quality_table(some) for name, some in own.items()},
        elsewhere={name: transfer_table(other) for name, other in elsewhere.items()},
    )


def quality_table(cells: pl.DataFrame) -> str:
    """The released method by task, over all the holdouts."""
    last = tables.overall(cells)
    controls = {cell["task"]: auroc(cell) for cell in last.filter(method=CONTROL).to_dicts()}
    flagged = (f"{kind} flagged" for kind in wording_of(cells).flagged)
    lines = [["Task", "AUROC", f"`{CONTROL}` control", *flagged, "Response AUROC"]]
    for cell in last.filter(method=LIVE).to_dicts():
        control = controls.get(cell["task"], MISSING)
        whole = response_auroc(cell) if cell["nodes"] == "response" else MISSING
        lines.append([cell["task"], auroc(cell), control, *_flagged(cell), whole])
    return _written(lines)


def transfer_table(cells: pl.DataFrame) -> str:
    """One monitor of prompts on another dataset: a line per LLM."""
    words = wording_of(cells)
    flagged = (f"{kind.capitalize()} flagged" for kind in (words.negatives, words.positives))
    lines = [["LLM", "AUROC", *flagged]]
    lines += [[c["holdout"], auroc(c), *_flagged(c)] for c in cells.filter(task=MEAN).to_dicts()]
    return _written(lines)


def _flagged(cell: Cell) -> list[str]:
    return [MISSING if cell[k] is None else f"{cell[k]:.0f}%" for k in ("false_alarms", "detected")]


def _written(lines: Table) -> str:
    lines = without_blanks(lines)
    return markdown_table(lines) if lines else "The test sample was too small for any figure."
