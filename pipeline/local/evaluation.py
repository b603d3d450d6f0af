"""Measure an attached monitor on labelled rows."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lemon.calibration import threshold_for
from lemon.errors import LemonError
from lemon.files.scoring import Reading, scored
from lemon.report import Report
from pipeline.local.figures import ALL, Figures, Scored, aligned, figures_of, table_of
from pipeline.local.rows import Labelled, Rows, read_labelled

if TYPE_CHECKING:
    from lemon.monitored import Monitored

RATES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
SHOWN = 5
"""How many misses, and how many false alarms, the text quotes."""


class Outcome(NamedTuple):
    labelled: Labelled
    report: Report


class Point(NamedTuple):
    """What a threshold flags, in percent."""

    threshold: float
    caught: float
    false_alarms: float


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Print it for a summary."""

    threshold: float
    overall: Figures
    tasks: dict[str, Figures]
    outcomes: list[Outcome]
    """The rows that the figures count."""
    left_out: list[tuple[Labelled, str]]
    """The others, each with the reason."""

    @property
    def misses(self) -> list[Outcome]:
        """The wrong rows that raised no alarm, from the lowest score up."""
        return [x for x in self._ranked if x.labelled.wrong and not x.report.flagged]

    @property
    def false_alarms(self) -> list[Outcome]:
        """The other rows that raised one, from the highest score down."""
        return [x for x in self._ranked[::-1] if not x.labelled.wrong and x.report.flagged]

    @property
    def curve(self) -> list[Point]:
        """At the thresholds that `lemon calibrate` would set for some false-alarm rates."""
        wrong, others = (
            np.array([x.report.score for x in self.outcomes if x.labelled.wrong == label])
            for label in (True, False)
        )
        thresholds = set()
        for rate in RATES if len(wrong) else ():
            with suppress(LemonError):  # Too few rows for so low a rate.
                thresholds.add(threshold_for(others.tolist(), rate))
        return [
            Point(threshold, *(100 * float(np.mean(x > threshold)) for x in (wrong, others)))
            for threshold in sorted(thresholds, reverse=True)
        ]

    def tables(self) -> list[list[list[str]]]:
        """The figures, and any curve, as text."""
        named = [(ALL, self.overall), *(self.tasks.items() if len(self.tasks) > 1 else ())]
        figures = table_of(named, answered=self.outcomes[0].labelled.response is not None)
        curve = [[f"{x:.4g}", f"{y:.0f}%", f"{z:.0f}%"] for x, y, z in self.curve]
        return [figures, [["Threshold", "Caught", "False alarms"], *curve]] if curve else [figures]

    def to_json(self) -> dict[str, Any]:
        def places(outcomes: list[Outcome]) -> list[dict[str, Any]]:
            return [{"place": x.labelled.row.place, "score": x.report.score} for x in outcomes]

        return {
            "threshold": self.threshold,
            "overall": asdict(self.overall),
            "tasks": {task: asdict(figures) for task, figures in self.tasks.items()},
            "curve": [point._asdict() for point in self.curve],
            "misses": places(self.misses),
            "false_alarms": places(self.false_alarms),
            "left_out": [{"place": x.row.place, "reason": reason} for x, reason in self.left_out],
        }

    def __str__(self) -> str:
        figures, *curve = map(aligned, self.tables())
        parts = [f"At the threshold of {self.threshold:.4g}:\n{figures}"]
        parts += [f"At other thresholds:\n{table}" for table in curve]
        for name, outcomes in (("misses", self.misses), ("false alarms", self.false_alarms)):
            if worst := outcomes[:SHOWN]:
                parts.append("\n".join([f"The worst {name}:", *map(_quoted, worst)]))
        for labelled, reason in self.left_out[:1]:
            first = f"{labelled.row.place}: {reason}"
            parts.append(f"Rows that are left out: {len(self.left_out):,}, first {first}")
        return "\n\n".join(parts)

    @property
    def _ranked(self) -> list[Outcome]:
        return sorted(self.outcomes, key=lambda outcome: outcome.report.score)


def evaluate(monitored: "Monitored", rows: Rows) -> Evaluation:
    """Score rows that are labelled by `spans`, `quotes` or `hallucinated`, or else by `attack`."""
    reading = Reading(monitored.monitor.objective == "hallucination", {})
    labelled = read_labelled(rows, reading)
    results = scored(monitored, (x.row for x in labelled), reading)
    return evaluation_of(labelled, (result for _, result in results), monitored.monitor.threshold)


def evaluation_of(
    rows: list[Labelled], results: Iterable[Report | str], threshold: float
) -> Evaluation:
    outcomes, left_out = [], []
    for labelled, result in zip(rows, results, strict=True):
        if isinstance(result, str):
            left_out.append((labelled, result))
        elif result.risk is None and not result.text[result.answer_start :]:
            left_out.append((labelled, "It has no answer to check."))
        else:
            outcomes.append(Outcome(labelled, result))
    if not outcomes:
        raise left_out[0][0].row.error(f"{left_out[0][1]} No other row has a score either")
    figures = figures_of(list(map(_scored, outcomes)), threshold)
    return Evaluation(threshold, *figures, outcomes, left_out)


def _scored(outcome: Outcome) -> Scored:
    labelled, report = outcome
    if labelled.response is None:
        return Scored(labelled, report.score, np.array([report.score]), np.arange(2))
    tokens = [token for token in report.tokens if token.start >= report.answer_start]
    bounds = np.array([report.answer_start, *(token.end for token in tokens)])
    return Scored(labelled, report.score, np.array([token.score for token in tokens]), bounds)


def _quoted(outcome: Outcome) -> str:
    """The claim that is labelled wrong, or else the one most in doubt, or the last turn."""
    labelled, report = outcome
    marked = [x for x in report.claims if any(a < x.end and b > x.start for a, b in labelled.spans)]
    worst = max(marked or report.claims, key=lambda claim: claim.score, default=None)
    text = worst.text if worst else report.text or labelled.conversation.messages[-1]["content"]
    line = " ".join(text[:200].split())
    return f"  {report.score:.2f}  {labelled.row.place}: {line[:100]}{'…' * (len(line) > 100)}"
