"""The monitor that comes with the package, as a row to beat."""

import shutil
from pathlib import Path

from lemon.finding import SHIPPED
from lemon.trained import TrainedMonitor
from pipeline.methods.base import Fitted, Job, Method
from pipeline.methods.monitors import fitted_monitor
from pipeline.methods.reading import Reading


class Shipped(Method):
    description = (
        "The monitor that comes with LEMON learns nothing here. It may have been trained with the "
        "held-out LLM or on this data: its model card tells."
    )
    calibrated = True

    def fit(self, job: Job, folder: Path) -> None:
        shutil.copytree(SHIPPED / job.objective.monitor, folder, copy_function=shutil.copyfile)

    def load(self, folder: Path, reading: Reading) -> Fitted:
        return fitted_monitor(TrainedMonitor.read(folder), reading)
