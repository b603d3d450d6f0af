"""Fit the baselines on the labels that the holdout's monitors get."""

import json

from pipeline import layout
from pipeline.baselines import BASELINES
from pipeline.corpus import read_split, teachers
from pipeline.settings import Settings


def run(settings: Settings, dataset: str, holdout: str) -> None:
    train = read_split(dataset, teachers(settings.pool, holdout), "train")
    weights = {name: BASELINES[name].fit(train) for name in settings.baselines}
    output = layout.baselines(dataset, holdout)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(json.dumps(weights, indent=2) + "\n")
