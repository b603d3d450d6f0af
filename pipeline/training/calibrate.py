"""Fit a trained network's probabilities and threshold on whole validation graphs."""

import numpy as np
import torch
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from lemon.calibration import Calibration, threshold_for
from lemon.errors import LemonError
from lemon.nn.network import Network
from pipeline.corpus import UNCHECKED, Item
from pipeline.reader import GraphReader

MIN_SLOPE = 0.01


@torch.no_grad()
def calibrate(
    network: Network, validation: list[Item], reader: GraphReader, false_alarm_rate: float
) -> Calibration:
    logits = [network(reader.graph(item))[0].double().numpy() for item in validation]
    labels = np.concatenate([item.labels for item in validation])
    checked = labels != UNCHECKED
    platt = LogisticRegression().fit(np.concatenate(logits)[checked, None], labels[checked])
    # A negative slope would turn the ranking round on the strength of the validation set.
    slope, intercept = max(platt.coef_.item(), MIN_SLOPE), platt.intercept_.item()

    pairs = zip(validation, logits, strict=True)
    faithful = [expit(slope * x.max() + intercept) for item, x in pairs if 1 not in item.labels]
    try:
        threshold = threshold_for(faithful, false_alarm_rate)
    except LemonError as error:
        print(f"The threshold stays at 0.5, with no stated false-alarm rate. {error}")
        return Calibration(slope=slope, intercept=intercept)
    return Calibration(
        slope=slope, intercept=intercept, threshold=threshold, false_alarm_rate=false_alarm_rate
    )
