"""Fit one of the `monitors` on the holdout's training LLMs, once per seed."""

import shutil
from pathlib import Path

from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.methods import METHODS
from pipeline.methods.base import Job
from pipeline.methods.training import CODE, is_first_process
from pipeline.storage.digests import digest, write_digest
from pipeline.storage.resume import fitted_once, publish, work_folder


def run(settings: Settings, dataset: str, holdout: str, method: str, wait: bool = True) -> None:
    """Without `wait`, it raises `filelock.Timeout` while another stage fits the same monitor."""
    output, llms = layout.monitor(dataset, holdout, method), settings.training_llms(holdout)
    names, count = settings.training_datasets(dataset), settings.seeds.get(method, 1)
    data = digest(*layout.training_data(names, llms), layout.START)
    choices = (settings.network, settings.training, settings.compute.training_devices)
    work = work_folder(output, data, *choices, code=CODE)
    result = work / "monitor"

    def fit(folder: Path) -> None:
        for index, seed in enumerate(range(settings.seed, settings.seed + count)):
            job = Job(settings, dataset, holdout, seed, work / str(seed))
            METHODS[method].fit(job, layout.run(folder, index))

    if not is_first_process():
        fit(result)
        return
    shutil.rmtree(result, ignore_errors=True)  # A killed attempt may have left a part.
    if names[1:] and METHODS[method].is_network:  # Every dataset's stage needs the same monitor.
        inputs = (data, names, llms, *choices, settings.seed, count)
        shutil.copytree(fitted_once(method, inputs, fit, wait), result)
    else:
        fit(result)
    publish(result, output)
    if holdout in settings.pool:
        write_digest(layout.monitor_digest(dataset, holdout, method), output)
