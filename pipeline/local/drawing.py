"""The curve of an evaluation, as a picture for its page."""

import base64
import io

from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from pipeline.local.evaluation import Evaluation


def curve_picture(evaluation: Evaluation) -> str | None:
    """A data URL, or None where the rows have one class."""
    figures, outcomes = evaluation.overall, evaluation.outcomes
    if figures.caught is None or figures.false_alarms is None:
        return None
    x, y, _ = roc_curve([o.labelled.wrong for o in outcomes], [o.report.score for o in outcomes])
    figure = Figure(figsize=(4, 3.2), layout="constrained")
    axes = figure.add_subplot(xlabel="False alarms, %", ylabel="Caught, %")
    axes.plot([0, 100], [0, 100], ":", color="#757575", label="Chance")
    axes.plot(100 * x, 100 * y, color="#b3261e", label="Every threshold")
    axes.plot([figures.false_alarms], [figures.caught], "ko", label="The present one")
    axes.legend(loc="lower right", frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(content := io.BytesIO(), format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(content.getvalue()).decode()}"
