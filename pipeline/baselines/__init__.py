"""The baselines that are linear in their features. Their weights are saved as JSON."""

from pipeline.baselines import aligned, features, linear
from pipeline.baselines.linear import Features, Linear
from pipeline.corpus import read_split
from pipeline.examples import draw

FEATURES: dict[str, Features] = {
    "prob": features.surprise,
    "position": features.position,
    "text-only": features.text,
    "lookback": features.lookback,
    "lookback-align": features.lookback,
    "hidden-state": features.hidden_state,
    "lookback-supervised": features.lookback,
}

MAX_HIDDEN_RESPONSES = 1024
"""States are so wide that a probe takes few tokens. Reading more responses would gain nothing."""


def fit(name: str, dataset: str, teachers: list[str], holdout: str) -> Linear:
    if name == "lookback-align":
        return aligned.fit(dataset, teachers, holdout)
    llms = [holdout] if name == "lookback-supervised" else teachers
    validation = read_split(dataset, llms, "validation")
    if name in ("prob", "position"):
        return Linear().with_cutoffs(FEATURES[name], validation)
    windows = (1,) if name == "text-only" else linear.WINDOWS
    size = linear.MAX_NUMBERS * (4 if name == "lookback-supervised" else 1)  # A true ceiling.
    train = read_split(dataset, llms, "train")
    if name == "hidden-state":
        train = sorted(train, key=lambda item: draw(item.source))[:MAX_HIDDEN_RESPONSES]
    return linear.fit(FEATURES[name], train, validation, windows, size)
