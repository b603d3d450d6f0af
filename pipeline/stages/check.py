"""Refuse bad parameters before any work starts."""

from importlib.util import find_spec

from lemon.errors import LemonError
from pipeline import layout
from pipeline.settings import Settings


def run(settings: Settings) -> None:
    for name in settings.datasets:
        path = settings.data[name].path
        if path != layout.DOWNLOAD and not path.exists():
            raise LemonError(f"params.yaml: data.{name}.path: there is nothing at {path}.")
    if settings.compute.ray_address and find_spec("ray") is None:
        raise LemonError("params.yaml: compute.ray_address needs the `ray` extra of lemon-monitor.")
    layout.WEIGHTS.mkdir(parents=True, exist_ok=True)
    for name in dict.fromkeys([*settings.pool, *settings.holdouts()]):
        _link_weights(settings, name)
    layout.CHECKED.write_text("params.yaml is valid\n")


def _link_weights(settings: Settings, name: str) -> None:
    """Give DVC one fixed path per LLM that changes with its weights.

    A template cannot read a folder out of the LLM's file. For a hub id, that file pins them.
    """
    file, folder = settings.llm_file(name), settings.llm(name).folder
    if folder and not folder.is_dir():
        raise LemonError(f"{file}: there is no folder {folder}.")
    link = layout.WEIGHTS / name
    link.unlink(missing_ok=True)
    link.symlink_to(folder or file.resolve())
