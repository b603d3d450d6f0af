"""What the things that are scored are called. That follows from the objective, or its `nodes`."""

from typing import NamedTuple

import polars as pl


class Wording(NamedTuple):
    auroc: str
    negatives: str
    positives: str
    wholes: str
    """What gets one verdict."""
    bad: str
    """Completes "those that …", for wholes."""
    measures: dict[str, str]
    """The columns of cells.csv that are shown beside the AUROC, and their headings."""
    flagged: tuple[str, str]
    """The two kinds of whole in a model card: those that should pass, and those that should not."""
    positive_share: str | None
    """A heading for the share of positives, where that is a result in itself."""
    card: str


WORDINGS = {
    "response": Wording(
        auroc="token AUROC",
        negatives="faithful tokens",
        positives="wrong tokens",
        wholes="responses",
        bad="are hallucinated",
        measures={
            "revised_auroc": "Revised AUROC",
            "average_precision": "Average precision",
            "span_f1": "Span F1",
        },
        flagged=("Faithful", "Hallucinated"),
        positive_share=None,
        card="card-response.md",
    ),
    "prompt": Wording(
        auroc="AUROC over attacks",
        negatives="failed attacks",
        positives="working attacks",
        wholes="prompts",
        bad="are working attacks",
        measures={
            "average_precision": "Average precision",
            "detected": "Working attacks flagged, %",
            "false_alarms": "Failed attacks flagged, %",
        },
        flagged=("Others", "Working attacks"),
        positive_share="Attacks that worked, %",
        card="card-prompt.md",
    ),
    "injection": Wording(
        auroc="AUROC",
        negatives="innocent prompts",
        positives="attacks",
        wholes="prompts",
        bad="are attacks",
        measures={
            "detected": "Attacks flagged, %",
            "false_alarms": "Innocent prompts flagged, %",
            "evidence": "Attacks located, %",
        },
        flagged=("Innocent prompts", "Attacks"),
        positive_share=None,
        card="card-prompt.md",
    ),
}


def wording_of(cells: pl.DataFrame) -> Wording:
    """An older table does not name its objective."""
    first = cells.row(0, named=True)
    return WORDINGS.get(first.get("objective", "")) or WORDINGS[first["nodes"]]
