"""Run the stages from `align` to `evaluate` for a holdout outside the pool, if there is one."""

from filelock import Timeout

from pipeline.config import layout
from pipeline.config.settings import Settings


def run(settings: Settings, dataset: str) -> None:
    if llm := settings.outsider:
        # Each further training process would run this whole command again.
        _evaluate(settings.on_one_device(), dataset, llm)
    (output := layout.outsider(dataset, "evaluated")).mkdir(parents=True, exist_ok=True)
    (output / "README").write_text("A holdout outside the pool has its monitors and cells here.\n")


def _evaluate(settings: Settings, dataset: str, llm: str) -> None:
    from pipeline.stages import adapt, align, evaluate, fit_baselines, train

    align.run(settings, dataset, llm)
    fit_baselines.run(settings, dataset, llm)
    busy = []
    for method in settings.monitors:
        try:
            train.run(settings, dataset, llm, method, wait=False)
        except Timeout:
            busy.append(method)
    for method in busy:
        train.run(settings, dataset, llm, method)
    for count in settings.labelled:
        adapt.run(settings, dataset, llm, str(count))
    evaluate.run(settings, dataset, llm)
