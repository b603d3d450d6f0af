"""Fit those of the `baselines` that suit the objective. They are quick, so they share a stage."""

from uuid import uuid4

from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.corpus.items import OneClassError
from pipeline.methods import METHODS
from pipeline.methods.base import Job
from pipeline.objectives import objective_of
from pipeline.storage.digests import write_digest
from pipeline.storage.resume import publish, work_folder


def run(settings: Settings, dataset: str, holdout: str) -> None:
    output, objective = layout.baselines(dataset, holdout), objective_of(dataset)
    work = work_folder(output, uuid4())  # Nothing is resumed.
    (result := work / "baselines").mkdir()
    for name in settings.baselines_of(dataset):
        if METHODS[name].suits(objective):
            job = Job(settings, dataset, holdout, settings.seed, work / "jobs" / name)
            try:
                METHODS[name].fit(job, result / name)
            except OneClassError as error:
                print(f"{name} gets empty cells. {error}")
    (result / "README").write_text("Each baseline that could be fitted has a folder here.\n")
    publish(result, output)
    write_digest(layout.monitor_digest(dataset, holdout, output.name), output)
