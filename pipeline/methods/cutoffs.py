"""The scores above which a method calls a token, or a response, wrong. They only serve F1."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel
from sklearn.metrics import precision_recall_curve

from pipeline.corpus.items import UNCHECKED, Item

FILE = "cutoffs.json"


class Cutoffs(BaseModel):
    token: float
    response: float

    @classmethod
    def fit(
        cls,
        validation: Sequence[Item],
        scores: Sequence[np.ndarray],
        wholes: np.ndarray | None = None,
    ) -> Self:
        """Those with the best F1 on `validation`: over characters, and over responses.

        Unless `wholes` has their scores, responses score as their highest token.
        """
        checked = [item.labels != UNCHECKED for item in validation]
        labels, values, widths = (
            [array[mask] for array, mask in zip(arrays, checked, strict=True)]
            for arrays in ([i.labels for i in validation], scores, [i.widths() for i in validation])
        )
        wholes = np.array([*map(np.max, scores)]) if wholes is None else wholes
        return cls(
            token=_best(*map(np.concatenate, (labels, values, widths))),
            response=_best(np.array([*map(np.max, labels)]), wholes),
        )

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(self.model_dump_json())

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """A fine-tuned monitor has none, as it has no validation responses."""
        file = folder / FILE
        return cls.model_validate_json(file.read_bytes()) if file.exists() else None


def _best(labels: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> float:
    precision, recall, cutoffs = precision_recall_curve(labels, scores, sample_weight=weights)
    best = np.argmax((precision * recall / (precision + recall + 1e-12))[:-1])
    return float(cutoffs[max(0, best - 1) : best + 1].mean())  # Halfway to the next score down.
