"""The work of the `check` stage, which alone knows every dataset and every method."""

from importlib.util import find_spec

from lemon.errors import LemonError
from lemon.finding import locate
from lemon.trained import TrainedMonitor
from pipeline.config import layout
from pipeline.config.settings import PARAMS, Settings, check_known
from pipeline.datasets import dataset_of
from pipeline.methods import METHODS
from pipeline.methods.monitors import Lemon
from pipeline.methods.training.config import network_sizes, training_config
from pipeline.objectives import INJECTION, JAILBREAK


def validate(settings: Settings) -> None:
    """Refuse what `Settings` cannot judge by itself. This writes and downloads nothing."""
    _check_methods(settings)
    for name in settings.datasets:
        _check_dataset(settings, name)
    _check_together(settings)
    for llm in settings.llms_in_use():
        if (folder := settings.llm(llm).folder) and not folder.is_dir():
            raise LemonError(f"{settings.llm_file(llm)}: there is no folder {folder}.")
    if settings.compute.ray_address and find_spec("ray") is None:
        raise LemonError(f"{PARAMS}: compute.ray_address needs the `ray` extra of lemon-monitor.")


def _check_methods(settings: Settings) -> None:
    for field in ("monitors", "baselines", "seeds"):
        check_known(field, list(getattr(settings, field)), list(METHODS))
    if both := set(settings.monitors) & set(settings.baselines):
        raise LemonError(f"{PARAMS}: {both.pop()} is in both `monitors` and `baselines`.")
    for name in settings.baselines:
        if METHODS[name].is_network:
            raise LemonError(f"{PARAMS}: {name} is a network. Move it to `monitors`.")
    if not METHODS[first := settings.monitors[0]].calibrated:
        raise LemonError(
            f"{PARAMS}: the first of the `monitors` is released, and {first} cannot be."
        )
    if not METHODS[first].is_network and (settings.release or settings.labelled):
        raise LemonError(
            f"{PARAMS}: the first of the `monitors` is {first}, which is not trained here. "
            "Empty `release` and `labelled`, or put a network first."
        )
    network_sizes(settings)
    if start := training_config(settings).start:
        _check_start(settings, start)


def _check_together(settings: Settings) -> None:
    objectives = {name: dataset_of(settings, name).objective for name in settings.datasets}
    together, methods = training_config(settings).together, map(METHODS.get, settings.monitors)
    guards = [isinstance(method, Lemon) and method.guard for method in methods]
    if together and len({*objectives.values()}) > 1 and not all(guards):
        raise LemonError(
            f"{PARAMS}: training.together needs datasets that have one objective, unless all the "
            "`monitors` are guards."
        )
    for name, objective in objectives.items():
        learned = [objectives[other] for other in settings.training_datasets(name)]
        if settings.data[name].test_only and not (together and objective in learned):
            raise LemonError(
                f"{PARAMS}: {name} is `test_only`, so it needs training.together and another "
                "dataset of its objective."
            )
        if any(guards) and not {INJECTION, JAILBREAK} <= {*learned}:
            raise LemonError(
                f"{PARAMS}: a guard learns from a dataset of injections and from one of "
                "jailbreaks. List both, and set training.together."
            )


def _check_start(settings: Settings, name: str) -> None:
    saved, first = TrainedMonitor.read(folder := locate(name)), settings.monitors[0]
    if folder.resolve().is_relative_to(layout.DATA.resolve()):
        raise LemonError(
            f"{PARAMS}: training.start lies in data/, which runs replace. Copy it out."
        )
    for holdout in settings.holdouts():
        if seen := settings.left_out(holdout) & set(saved.trained_on.get("llms", [])):
            raise LemonError(
                f"{PARAMS}: training.start was trained with {min(seen)}, so {holdout} cannot be "
                "held out. Make an LLM that it has not seen the `holdout`."
            )
    for dataset in settings.datasets:
        if dataset_of(settings, dataset).objective.monitor != saved.objective:
            raise LemonError(
                f"{PARAMS}: training.start is a {saved.objective} monitor, which does not suit "
                f"{dataset}."
            )
    suited = [key for key, x in METHODS.items() if isinstance(x, Lemon) and x.continues(saved)]
    if first not in suited:
        raise LemonError(
            f"{PARAMS}: training.start is a monitor of {suited[0]}, but the first of the "
            f"`monitors` is {first}."
        )


def _check_dataset(settings: Settings, name: str) -> None:
    data = dataset_of(settings, name)
    if data.local_files and not data.local_files.exists():
        raise LemonError(f"{PARAMS}: data.{name}.path: there is nothing at {data.local_files}.")
    released = any(name in settings.training_datasets(other) for other in settings.release)
    if released and not data.releasable:
        raise LemonError(f"{PARAMS}: {name} has no licence that allows it to be in `release`.")
    for method in settings.monitors:
        if not METHODS[method].suits(data.objective):
            raise LemonError(f"{PARAMS}: {method}, in `monitors`, does not suit {name}.")
