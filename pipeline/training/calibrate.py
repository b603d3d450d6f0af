"""Fit a trained monitor's probabilities and threshold on whole validation graphs."""

from dataclasses import replace

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from lemon.calibration import Calibration
from lemon.errors import LemonError
from lemon.monitor import Monitor
from pipeline.corpus import UNCHECKED, Item
from pipeline.reader import GraphReader

MIN_SLOPE = 0.01


def calibrated(
    monitor: Monitor, validation: list[Item], reader: GraphReader, false_alarm_rate: float
) -> Monitor:
    logits = [monitor.logits(reader.graph(item))[0].double().numpy() for item in validation]
    labels = np.concatenate([item.labels for item in validation])
    checked = labels != UNCHECKED
    platt = LogisticRegression().fit(np.concatenate(logits)[checked, None], labels[checked])
    # A negative slope would turn the ranking round on the strength of the validation set.
    slope, intercept = max(platt.coef_.item(), MIN_SLOPE), platt.intercept_.item()
    monitor = replace(monitor, calibration=Calibration(slope=slope, intercept=intercept))

    pairs = zip(validation, logits, strict=True)
    faithful = [expit(slope * x.max() + intercept) for item, x in pairs if 1 not in item.labels]
    try:
        return monitor.with_threshold(faithful, false_alarm_rate)
    except LemonError as error:
        print(f"The threshold stays at 0.5, with no stated false-alarm rate. {error}")
        return monitor
