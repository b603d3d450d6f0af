"""Train and calibrate one monitor on the pool, less the holdout.

`lemon` is also saved as `lemon-live`: the same weights, reading only a few layers.
"""

import shutil
from dataclasses import replace

import polars as pl
import torch

from lemon.monitor import Monitor
from lemon.nn.network import Network
from pipeline import layout
from pipeline.corpus import read_split, teachers
from pipeline.digests import digest
from pipeline.reader import GraphReader
from pipeline.resume import publish, work_folder
from pipeline.settings import Settings
from pipeline.training.calibrate import calibrated
from pipeline.training.fit import fit
from pipeline.training.module import MonitorModule


def run(settings: Settings, dataset: str, holdout: str, method: str) -> None:
    llms, config, compute = teachers(settings.pool, holdout), settings.training, settings.compute
    train, validation = (read_split(dataset, llms, split) for split in ("train", "validation"))
    shape = settings.network.model_copy(update={"per_cell": method == "lemon-per-cell"})
    output = layout.monitor(dataset, holdout, method)
    inputs = digest(*(layout.enrolment(dataset, llm) for llm in llms))
    work = work_folder(output, inputs, shape, config, settings.seed, compute.training_devices)

    reader = GraphReader(compute.training_cache_gb)
    torch.manual_seed(settings.seed)
    module = MonitorModule(Network(shape), config, train, validation, reader, settings.seed)
    if not fit(module, compute, work):
        return
    result = work / "monitor"
    shutil.rmtree(result, ignore_errors=True)  # What a killed attempt left.
    about = {"dataset": dataset, "llms": llms, "train": len(train), "validation": len(validation)}
    whole = Monitor(module.best.cpu().eval(), trained_on=about)
    variants = {result: whole}
    if method == "lemon":
        variants[result / layout.LIVE] = replace(whole, max_layers=config.live_layers)
    for folder, monitor in variants.items():
        calibrated(monitor, validation, reader, config.false_alarm_rate).save(folder)
    pl.DataFrame(module.history).write_csv(result / "history.csv", float_precision=5)
    publish(result, output)
