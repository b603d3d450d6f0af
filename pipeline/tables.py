"""Markdown tables from the rows of cells.csv."""

from typing import Any

import polars as pl

from pipeline.means import CONTROL, MEAN

Cell = dict[str, Any]


def markdown(cells: pl.DataFrame) -> str:
    """The paper's layout, a row per held-out LLM and a column per method, for each task."""
    sections = [
        "Token AUROC × 100 on the held-out LLM, with 95% intervals. Bold is a row's best.\n"
    ]
    for (task,), table in cells.group_by("task", maintain_order=True):
        methods = table["method"].unique(maintain_order=True).to_list()
        lines, notes = [["Held-out LLM", *methods, "Responses"]], []
        for (holdout,), group in table.group_by("holdout", maintain_order=True):
            row, best = group.to_dicts(), group["auroc"].max()
            lines.append(
                [holdout, *(_auroc(cell, cell["auroc"] == best) for cell in row), _count(row[0])]
            )
            if row[0]["note"]:
                notes.append(f"\n{holdout}: {row[0]['note']}.\n")
        if CONTROL in methods:
            lines.append([f"{holdout} minus {CONTROL}", *map(_lead, row), ""])
        title = "Mean over tasks" if task == MEAN else task
        sections.append(f"## {title}\n\n{_table(lines)}\n{''.join(notes)}")
    return "\n".join(sections)


def release_table(cells: pl.DataFrame) -> str:
    """The `lemon-live` method by task, over all the holdouts, for a model card."""
    last = cells.filter(holdout=cells["holdout"][-1])
    controls = {cell["task"]: _auroc(cell) for cell in last.filter(method=CONTROL).to_dicts()}
    lines = [["Task", "AUROC", f"`{CONTROL}` control", "Faithful flagged", "Hallucinated flagged"]]
    for cell in last.filter(method="lemon-live").to_dicts():
        rates = (
            "–" if cell[k] is None else f"{cell[k]:.0f}%" for k in ("false_alarms", "detected")
        )
        lines.append([cell["task"], _auroc(cell), controls.get(cell["task"], "–"), *rates])
    return _table(lines)


def _auroc(cell: Cell, bold: bool = False) -> str:
    if cell["auroc"] is None:
        return "–"
    value = f"**{cell['auroc']:.1f}**" if bold else f"{cell['auroc']:.1f}"
    return value if cell["low"] is None else f"{value} ({cell['low']:.0f}–{cell['high']:.0f})"


def _lead(cell: Cell) -> str:
    if cell["lead_low"] is None or cell["method"] == CONTROL:
        return ""
    return f"{cell['lead']:+.1f} ({cell['lead_low']:+.1f}, {cell['lead_high']:+.1f})"


def _count(cell: Cell) -> str:
    left_out = [f"{cell[kind]} {kind}" for kind in ("skipped", "unchecked") if cell[kind]]
    return ", ".join([str(cell["responses"]), *left_out])


def _table(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines = [lines[0], ["-" * width for width in widths], *lines[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
