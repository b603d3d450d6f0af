"""From logits to probabilities, and from probabilities to alarms."""

import math
from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, Field

from lemon.errors import LemonError


class Calibration(BaseModel):
    """score = sigmoid(slope * logit + intercept). A token past `threshold` raises an alarm."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    slope: float = Field(1.0, gt=0)
    intercept: float = 0.0
    claim_intercept: float = 0.0
    """What is added to the logit of a revised claim."""
    threshold: float = Field(0.5, ge=0, le=1)
    false_alarm_rate: float | None = Field(None, gt=0, lt=1)
    """The share of faithful responses expected to raise an alarm; None if it was not measured."""


def check_enough(faithful: int, false_alarm_rate: float) -> None:
    """Refuse a rate that so few faithful responses cannot support."""
    if not 0 < false_alarm_rate < 1:
        raise LemonError(
            f"The false-alarm rate is {false_alarm_rate}; it must lie between 0 and 1."
        )
    if faithful < (needed := max(1, math.ceil(1 / false_alarm_rate - 1e-9) - 1)):
        raise LemonError(
            f"A false-alarm rate of {false_alarm_rate:g} needs at least {needed} faithful "
            f"responses, but there are {faithful}."
        )


def threshold_for(faithful_scores: Sequence[float], false_alarm_rate: float) -> float:
    """The score that a new faithful response passes with at most the given probability.

    This is the split-conformal quantile: a new score is equally likely to fall in each of the
    n + 1 gaps between n others of its kind.
    """
    check_enough(len(faithful_scores), false_alarm_rate)
    above = max(1, math.floor((len(faithful_scores) + 1) * false_alarm_rate + 1e-9))
    return float(sorted(faithful_scores)[-min(above, len(faithful_scores))])
