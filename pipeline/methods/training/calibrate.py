"""Save a trained network with what whole validation graphs say of its scores."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from lemon.calibration import Calibration, threshold_for
from lemon.claims.review import Review
from lemon.errors import LemonError
from lemon.trained import TrainedMonitor
from pipeline.corpus.items import UNCHECKED, Item
from pipeline.corpus.reader import GraphReader, replayed
from pipeline.methods.cutoffs import Cutoffs
from pipeline.objectives import INJECTION, Objective, objective_of

MIN_SLOPE = 0.01


def save_monitor(
    monitor: TrainedMonitor,
    folder: Path,
    validation: list[Item],
    reader: GraphReader,
    objective: Objective,
    rate: float,
) -> None:
    """With calibrated probabilities, and a threshold whose false-alarm rate is `rate`."""
    scorer = cache(lambda store: reader.scorer(monitor, store))
    if monitor.network.config.claims:
        reviews = [replayed(i, reader.graph(i)).reviewed(scorer(i.store)) for i in validation]
        _save_with_claims(monitor, folder, validation, reviews, rate)
        return
    if monitor.network.config.guard:
        innocent = INJECTION.negatives(
            [i for i in validation if objective_of(i.dataset) == INJECTION]
        )
        risks = [
            scorer(i.store).logits(reader.graph(i))[0, -1].item() - scorer(i.store).baseline.tokens
            for i in innocent
        ]
        replace(monitor, calibration=_shifted(rate, intercept=risks)).save(folder)
        return
    logits = [scorer(i.store).logits(reader.graph(i))[0].double().numpy() for i in validation]
    labels = np.concatenate([item.labels for item in validation])
    checked = labels != UNCHECKED
    platt = LogisticRegression().fit(np.concatenate(logits)[checked, None], labels[checked])
    # A negative slope would turn the ranking round on the strength of the validation set.
    slope, intercept = max(platt.coef_.item(), MIN_SLOPE), platt.intercept_.item()
    monitor = replace(monitor, calibration=Calibration(slope=slope, intercept=intercept))

    scores = [expit(slope * x + intercept) for x in logits]
    highest = {
        item: score[objective.scored(item).skipped :].max()
        for item, score in zip(validation, scores, strict=True)
    }
    try:
        monitor = monitor.with_threshold(
            [highest[i] for i in objective.negatives(validation)], rate
        )
    except LemonError as error:
        print(f"The threshold stays at 0.5, with no stated false-alarm rate. {error}")
    monitor.save(folder)
    Cutoffs.fit(validation, scores).save(folder)


def _save_with_claims(
    monitor: TrainedMonitor,
    folder: Path,
    validation: list[Item],
    reviews: list[tuple[np.ndarray, Review]],
    rate: float,
) -> None:
    """Tokens and claims are each shifted, so that `rate` of faithful responses pass 0.5."""
    tokens = [logit(scores.clip(1e-30, 1 - 1e-7)) for scores, _ in reviews]
    wholes = np.array([review.logit for _, review in reviews]).clip(-100)
    faithful = [index for index, item in enumerate(validation) if 1 not in item.labels]
    highest = [tokens[index].max() for index in faithful]
    calibration = _shifted(rate, intercept=highest, claim_intercept=wholes[faithful].tolist())
    replace(monitor, calibration=calibration).save(folder)
    scores = [expit(x + calibration.intercept) for x in tokens]
    Cutoffs.fit(validation, scores, expit(wholes + calibration.claim_intercept)).save(folder)


def _shifted(rate: float, **logits: list[float]) -> Calibration:
    """With each named intercept such that `rate` of its logits pass 0."""
    try:
        intercepts = {name: -threshold_for(values, rate) for name, values in logits.items()}
    except LemonError as error:
        print(f"The monitor has no stated false-alarm rate. {error}")
        return Calibration()
    return Calibration(**intercepts, false_alarm_rate=rate)
