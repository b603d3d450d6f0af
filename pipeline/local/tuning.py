"""Fine-tune an attached monitor on labelled rows, if cross-validation says that it helps."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from lemon.calibration import check_enough
from lemon.errors import LemonError
from lemon.files.scoring import Reading
from lemon.trained import TrainedMonitor
from pipeline.corpus.items import Item
from pipeline.datasets.words import Language
from pipeline.local.errors import with_errors
from pipeline.local.figures import Figures, aligned, figures_of, table_of
from pipeline.local.folds import FOLDS, TRAINING, Folds, groups_of, share_better
from pipeline.local.graphs import items_of
from pipeline.local.rows import Labelled, Rows, read_labelled

if TYPE_CHECKING:
    from lemon.monitored import Monitored

FEWEST = 10
"""Of each class: the rows with different prompts and sources that are needed."""
CONFIDENCE = 0.9
"""The share of resamples in which the tuned monitor must rank the rows better."""


@dataclass(frozen=True, repr=False)
class Tuning:
    """Print it for a summary."""

    monitor: TrainedMonitor
    """The tuned monitor if it `improved`, and else the original."""
    improved: bool
    reason: str
    before: Figures | None = None
    after: Figures | None = None
    """Of each row as scored by a monitor that was tuned without it, at the new threshold."""

    def __str__(self) -> str:
        if not (self.before and self.after):
            return self.reason
        named = [("before", self.before), ("after", self.after)]
        table = aligned(table_of(named, self.monitor.objective == "hallucination"))
        return f"Cross-validated in {FOLDS} folds:\n{table}\n\n{self.reason}"


def tune(
    monitored: "Monitored",
    rows: Rows,
    *,
    false_alarm_rate: float | None = None,
    make_errors: Language | None = None,
) -> Tuning:
    """Fine-tune a copy of the monitor on rows that are labelled as for `evaluate`.

    Args:
        false_alarm_rate: That of the new threshold. Default: the monitor's own, or the lowest
            that the number of rows allows.
        make_errors: The language of rows that have no labels and are all faithful. Rules then
            make wrong rows of them.
    """
    reading = Reading(monitored.monitor.objective == "hallucination", {})
    labelled = prepared(monitored.monitor, rows, reading, false_alarm_rate, make_errors)
    return too_few(monitored.monitor, labelled) or tuned(monitored, labelled, false_alarm_rate)


def prepared(
    monitor: TrainedMonitor,
    rows: Rows,
    reading: Reading,
    rate: float | None,
    language: Language | None,
) -> list[Labelled]:
    """All that can be refused before the LLM runs."""
    if language and not reading.answered:
        raise LemonError("Errors can be made in answers, but not for a jailbreak monitor.")
    labelled = read_labelled(rows, reading, all_faithful=bool(language))
    labelled = with_errors(labelled, language) if language else labelled
    for row in (x for x in labelled if not x.is_placed and not monitor.network.config.claims):
        raise row.row.error("this monitor only scores tokens, so it needs 'spans' or 'quotes'")
    if rate is not None:
        check_enough(sum(not row.wrong for row in labelled), rate)
    return labelled


def too_few(monitor: TrainedMonitor, rows: list[Labelled]) -> Tuning | None:
    groups, wrong = groups_of(rows), np.array([row.wrong for row in rows], bool)
    counts = len(set(groups[wrong])), len(set(groups[~wrong]))
    if min(counts) >= FEWEST:
        return None
    names = ("attacks", "innocent") if monitor.objective == "jailbreak" else ("wrong", "faithful")
    reason = (
        f"The original monitor is kept, because the rows are too few. Tuning needs {FEWEST} of "
        f"each class that share no prompt or source, and has {counts[0]} {names[0]} and "
        f"{counts[1]} {names[1]}."
    )
    return Tuning(monitor, False, reason)


def tuned(monitored: "Monitored", rows: list[Labelled], rate: float | None) -> Tuning:
    with TemporaryDirectory(prefix="lemon-") as folder:
        items = items_of(monitored, rows, Path(folder, "graphs.zarr"))
        monitor = monitored.monitor
        result = too_few(monitor, [*items.values()]) or _tuned(monitor, items, rate, Path(folder))
    if not (left_out := len(rows) - len(items)):
        return result
    note = f"Rows that have no answer or do not fit the LLM's context are left out: {left_out:,}."
    return replace(result, reason=f"{result.reason} {note}")


def _tuned(
    monitor: TrainedMonitor, items: dict[Item, Labelled], rate: float | None, work: Path
) -> Tuning:
    folds = Folds(monitor, items, work)
    before, after = folds.scored(monitor, folds.items), folds.held_out()
    faithful = [x.score for x in after if not x.labelled.wrong]
    own = monitor.calibration.false_alarm_rate or TRAINING.false_alarm_rate
    rate = rate or max(own, 1 / (len(faithful) + 1))
    threshold = monitor.with_threshold(faithful, rate).threshold
    figures = figures_of(before, monitor.threshold)[0], figures_of(after, threshold)[0]
    if (share := share_better(before, after, folds.groups)) < CONFIDENCE:
        reason = (
            f"The original monitor is kept. The tuned one ranked the rows better in {share:.0%} of "
            f"resamples, and needs {CONFIDENCE:.0%}. `lemon calibrate` can move its threshold."
        )
        return Tuning(monitor, False, reason, *figures)
    about = monitor.trained_on | {"tuned_on": len(items)}
    final = replace(folds.trained(folds.items, "all"), trained_on=about)
    reason = f"The monitor is tuned. Its threshold is {threshold:.4g}, for {rate:.0%} false alarms."
    return Tuning(final.with_threshold(faithful, rate), True, reason, *figures)
