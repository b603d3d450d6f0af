"""Tables of text from the rows of cells.csv. A table with no figure in it is an empty list."""

import polars as pl

from pipeline.evaluation.averages import MEAN
from pipeline.methods.names import ADAPTED, ANSWERED, CEILING, CONTROL, parse, part_name
from pipeline.reporting import formats
from pipeline.reporting.formats import Table, auroc, method_name, transposed, without_blanks
from pipeline.reporting.wording import wording_of

_PRIVILEGED = [CEILING, *(name for name, words in ANSWERED.items() if words)]
"""They know more than a monitor can, so none of them counts as the best."""


def zero_shot(cells: pl.DataFrame) -> pl.DataFrame:
    """Without the fine-tuned monitors, which are left to their figure."""
    return cells.filter(~pl.col("method").str.starts_with(ADAPTED))


def unablated(cells: pl.DataFrame) -> pl.DataFrame:
    return cells.filter(pl.col("method").is_in([m for m in cells["method"] if not parse(m)[1]]))


def overall(cells: pl.DataFrame) -> pl.DataFrame:
    """The mean over holdouts, or the only one."""
    return cells.filter(holdout=cells["holdout"][-1])


def headline(cells: pl.DataFrame) -> pl.DataFrame:
    """The cells of the leave-one-out table: whole methods, and the mean over tasks."""
    return unablated(zero_shot(cells)).filter(task=MEAN)


def by_holdout(cells: pl.DataFrame) -> Table:
    """For one task: a line per method and a column per held-out LLM, with the samples below."""
    columns, firsts = [_methods(cells)], {}
    for (holdout,), group in cells.group_by("holdout", maintain_order=True):
        best = group.filter(~pl.col("method").is_in(_PRIVILEGED))["auroc"].max()
        columns.append([holdout, *(auroc(c, c["auroc"] == best) for c in group.to_dicts())])
        firsts[holdout] = group.row(0, named=True)
    if not (lines := without_blanks(transposed(columns))):
        return []
    words, shown = wording_of(cells), [firsts[holdout] for holdout in lines[0][1:]]
    counts = {"responses": f"Test {words.wholes}", "skipped": "Skipped", "unchecked": "Unchecked"}
    for key, title in counts.items():
        if any(cell[key] for cell in shown):
            lines.append([title, *(str(cell[key]) for cell in shown)])
    if words.positive_share:
        lines.append([words.positive_share, *map(formats.positive_share, shown)])
    return lines


def compact(cells: pl.DataFrame) -> Table:
    """For one task, and a narrow screen: only the last column has intervals."""
    columns, last = [_methods(cells)], cells["holdout"][-1]
    for (holdout,), group in cells.group_by("holdout", maintain_order=True):
        figures = (
            map(auroc, group.to_dicts()) if holdout == last else map(formats.number, group["auroc"])
        )
        columns.append([holdout, *figures])
    return without_blanks(transposed(columns))


def false_alarms(cells: pl.DataFrame) -> Table:
    """For a task with nothing to catch: a line per method that has a threshold."""
    columns, counts = [_methods(cells)], {}
    for (holdout,), group in cells.group_by("holdout", maintain_order=True):
        columns.append([holdout, *map(formats.number, group["false_alarms"])])
        counts[holdout] = str(group["responses"][0])
    if not (lines := without_blanks(transposed(columns))):
        return []
    return [*lines, [f"Test {wording_of(cells).wholes}", *(counts[llm] for llm in lines[0][1:])]]


def responses(cells: pl.DataFrame) -> Table:
    """For one task: what each method says of whole responses, over all the holdouts."""
    rates = {"detected": "Caught, %", "false_alarms": "False alarms, %"}
    others = {"response_f1": "Response F1", "kind": "Right kind, %", "evidence": "Evidence, %"}
    lines = [["Method", *rates.values(), "Response AUROC", *others.values()]]
    for cell in overall(cells).to_dicts():
        before, after = ([formats.number(cell[key]) for key in keys] for keys in (rates, others))
        lines.append([method_name(cell["method"]), *before, formats.response_auroc(cell), *after])
    return without_blanks(lines)


def measures(cells: pl.DataFrame) -> Table:
    """For one task: every measure, over all the holdouts."""
    rivals, shown = {"lead": CONTROL, "gap": CEILING}, wording_of(cells).measures
    lines = [["Method", "AUROC", *(f"minus {name}" for name in rivals.values()), *shown.values()]]
    for cell in overall(cells).to_dicts():
        gaps = (
            "" if cell["method"] == n else formats.difference(cell, k) for k, n in rivals.items()
        )
        others = (formats.number(cell[key]) for key in shown)
        lines.append([method_name(cell["method"]), auroc(cell), *gaps, *others])
    return without_blanks(lines)


def ablations(cells: pl.DataFrame) -> Table:
    """For one task: what each method loses without a part, over all the holdouts."""
    lines = [["Method", "Without", "AUROC", "Change"]]
    rows = [(*parse(c["method"]), c) for c in overall(cells).drop_nulls("auroc").to_dicts()]
    for base, without, cell in sorted(rows, key=lambda row: (row[0], row[1] is not None)):
        if any(other == base and part for other, part, _ in rows):
            change = formats.difference(cell, "gap") if without else ""
            lines.append([base, part_name(without or ""), auroc(cell), change])
    return without_blanks(lines)


def sample_sizes(cells: pl.DataFrame, tasks: list[str]) -> Table:
    """A line per LLM: its training responses, and those of each task's test."""
    lines = [["LLM", "Training", *(f"{task} test" for task in tasks)]]
    own = cells.filter(pl.col("holdout") != MEAN, method=cells["method"][0])
    for (holdout,), group in own.group_by("holdout", maintain_order=True):
        by_task = {cell["task"]: cell for cell in group.to_dicts()}
        tests = (
            "{responses} ({skipped} skipped)".format(**cell).removesuffix(" (0 skipped)")
            for cell in (by_task[task] for task in tasks)
        )
        lines.append([holdout, str(by_task[MEAN]["training"]), *tests])
    return lines


def _methods(cells: pl.DataFrame) -> list[str]:
    return ["Method", *map(method_name, cells["method"].unique(maintain_order=True))]
