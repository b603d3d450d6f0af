"""The sentences around a table: what it shows, where it came from, and how to read it."""

from typing import Any

import polars as pl

from pipeline.evaluation.averages import MEAN
from pipeline.methods import describe
from pipeline.methods.names import CEILING, CONTROL
from pipeline.reporting import formats, tables
from pipeline.reporting.wording import wording_of


def finding(cells: pl.DataFrame, task: str = MEAN) -> str:
    """What the first monitor flags, and how well it ranks."""
    last = {cell["method"]: cell for cell in tables.overall(cells).filter(task=task).to_dicts()}
    cell, ranking = last[cells["monitor"][0]], _ranking(cells, last)
    if cell["nodes"] != "response" or None in (cell["detected"], cell["false_alarms"]):
        return ranking
    return (
        f"At its threshold, {cell['method']} flags {cell['detected']:.0f}% of wrong responses and "
        f"{cell['false_alarms']:.0f}% of faithful ones, as a mean over tasks. {ranking}"
    )


def _ranking(cells: pl.DataFrame, last: dict[str, dict[str, Any]]) -> str:
    """Its AUROC, and whether that differs from the control's by more than noise."""
    name, words = cells["monitor"][0], wording_of(cells)
    if (cell := last[name])["auroc"] is None:
        return (
            f"There is no {words.auroc} for {name}, because the test sample has too few "
            f"{words.positives} or {words.negatives}. Use a larger sample."
        )
    where = "held-out LLMs" if cell["holdout"] == MEAN else f"the held-out {cell['holdout']}"
    measure = f"{'an' if words.auroc.startswith('AUROC') else 'a'} {words.auroc}"
    result = f"On {where}, {name} has {measure} of {formats.auroc(cell)}, where 50 is chance."
    if cell["lead"] is None:
        return result
    control = f"the {formats.number(last[CONTROL]['auroc'])} of the control, {CONTROL}"
    if cell["lead_low"] is None:
        return f"{result} The test sample is too small to compare that with {control}."
    gap = f"the paired difference is {formats.difference(cell, 'lead')}"
    if cell["lead_low"] <= 0 <= cell["lead_high"]:
        return f"{result} This sample cannot tell that from {control}: {gap}."
    return f"{result} That is {'ahead of' if cell['lead'] > 0 else 'behind'} {control}: {gap}."


def provenance(cells: pl.DataFrame) -> str:
    """What tells this run's tables from another's."""
    cell = cells.row(0, named=True)
    left_out = "the held-out LLM" + "'s whole family" * (cell["leave_out"] == "family")
    pool = cell["pool"].replace(" ", ", ")
    data = f"{cell['dataset']} ({cell['judge']}"
    data += f"; sample {cell['data']})" if cell["data"] else ")"
    commit = (cell["commit"] or "").replace("-dirty", ", with uncommitted changes")
    made = f"The project was at commit {commit}" if commit else "The project had no commit"
    return f"The data is {data}. Methods learn from the pool ({pool}), without {left_out}. {made}."


def key(cells: pl.DataFrame) -> list[str]:
    """Paragraphs on how to read the tables."""
    words = wording_of(cells)
    paragraphs = [
        f"Each figure is the {words.auroc} × 100, unless its heading names another measure. It is "
        f"50 for a guess, and 100 if all {words.positives} score above all {words.negatives}. "
        "Brackets hold 95% intervals, from resampling the test sources. Bold marks the best "
        "method that has no labels from that LLM."
    ]
    if cells["nodes"][0] == "response":
        paragraphs.append(
            "Caught and false alarms are the shares of wrong and of faithful responses that a "
            "method flags at its own threshold. A revised score has seen its whole sentence."
        )
    if CONTROL in cells["method"]:
        paragraphs.append(
            f"The control, {CONTROL}, reads only the text, so a method must beat it to be worth "
            "its cost. A difference between methods is paired: both see the same resamples."
        )
    if CEILING in cells["method"]:
        paragraphs.append(f"Only {CEILING} learns from the held-out LLM's labels.")
    left_out = {
        "skipped": f"Skipped {words.wholes} do not fit the LLM's context, or are empty.",
        "unchecked": f"Unchecked {words.wholes} hold nothing that could be labelled.",
    }
    if sentences := [sentence for name, sentence in left_out.items() if cells[name].sum()]:
        paragraphs.append(" ".join([*sentences, "They are left out of every figure."]))
    return paragraphs


def legend(cells: pl.DataFrame) -> formats.Table:
    methods = tables.zero_shot(cells)["method"].unique(maintain_order=True)
    return [["Method", "What it is"], *([formats.method_name(m), describe(m)] for m in methods)]


def notes(cells: pl.DataFrame) -> list[str]:
    """For one task: the range over seeds, and why a cell is empty."""
    seeds = "{method} is the mean of {seeds} seeds, from {worst_seed:.1f} to {best_seed:.1f}."
    lines = [seeds.format(**c) for c in tables.overall(cells).drop_nulls("worst_seed").to_dicts()]
    noted = cells.drop_nulls("note").group_by("holdout", "note", maintain_order=True).agg("method")
    for holdout, note, methods in noted.iter_rows():
        which = "" if len(methods) == cells["method"].n_unique() else f", {', '.join(methods)}"
        lines.append(f"{holdout}{which}: {note}.")
    return lines
