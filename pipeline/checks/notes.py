"""DVC's templates have no conditions and no lookups, so stages depend on these files instead.

A stage runs again only if the content of a file that it depends on has changed.
"""

import json
import os
import shutil
from pathlib import Path

from lemon.finding import SHIPPED, locate
from pipeline.config import code, layout
from pipeline.config.contents import Contents
from pipeline.config.settings import PARAMS, Settings
from pipeline.datasets import dataset_of
from pipeline.methods import METHODS, names
from pipeline.methods.training.config import training_config
from pipeline.reporting.context import COMMIT
from pipeline.storage.digests import digest, text_digest


def write(settings: Settings) -> None:
    if layout.CHECKED.is_file():  # As it was in earlier projects.
        layout.CHECKED.unlink()
    shutil.rmtree(layout.CHECKED, ignore_errors=True)
    layout.CODE.mkdir(parents=True)
    for stage in code.stages():
        (layout.CODE / stage).write_text(code.listing(stage))
    if (commit := os.environ.get(COMMIT)) and not commit.endswith("-dirty"):
        # Or DVC would restore a report that says it was made with uncommitted changes.
        with (layout.CODE / "report").open("a") as listing:
            listing.write("An experiment runs this code as it was committed.\n")
    for name in settings.datasets:
        _note_dataset(settings, name)
    for llm in settings.pool:
        _link(layout.WEIGHTS / llm, _weights(settings, llm))
    _note_outsider(settings)
    if start := training_config(settings).start:
        _link(layout.START, locate(start))
    else:
        layout.START.write_text("Training starts from random weights.\n")


def seal() -> None:
    """Write the stage's two outputs. If all notes were outputs, every stage would have an edge.

    `passed` never changes, and only makes the other stages wait. `digest` stands for the notes and
    the settings, so DVC runs the stage again when they were those of another commit.
    """
    files = (file for file in sorted(layout.CHECKED.rglob("*")) if not file.is_dir())
    folders = (layout.INPUTS, layout.WEIGHTS)
    links = [str(link.readlink()) for folder in folders for link in sorted(folder.iterdir())]
    notes = [file for file in files if not any(map(file.is_relative_to, folders))]
    (layout.CHECKED / "digest").write_text(text_digest([digest(PARAMS, *notes), *links]))
    (layout.CHECKED / "passed").write_text("The settings are valid.\n")


def _note_dataset(settings: Settings, name: str) -> None:
    data, folder = dataset_of(settings, name), layout.checked(name)
    rows = settings.monitors + settings.baselines_of(name)
    methods = [METHODS[method] for method in rows]
    read = {extra for method in methods if method.suits(data.objective) for extra in method.reads}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "objective").write_text(data.objective.name)
    own = {"learn from": settings.training_datasets(name), "without": settings.data[name].without}
    if names.SHIPPED in rows:
        own[names.SHIPPED] = [digest(SHIPPED / data.objective.monitor)]
    (folder / "methods.json").write_text(json.dumps(own))
    Contents(nodes=data.objective.nodes, hidden="hidden" in read, edges="edges" in read).write(name)
    _link(layout.INPUTS / name, data.watched(name))


def _note_outsider(settings: Settings) -> None:
    llm = settings.outsider
    layout.OUTSIDER.parent.mkdir()
    layout.OUTSIDER.write_text(f"{llm or ''}\n")  # DVC warns of an empty file.
    if llm:
        shutil.copyfile(settings.llm_file(llm), layout.OUTSIDER.with_name("entry.yaml"))
    _link(layout.WEIGHTS / "outsider", _weights(settings, llm) if llm else layout.OUTSIDER)


def _weights(settings: Settings, llm: str) -> Path:
    """What changes with the LLM's weights. For a hub id, that is the file that pins them."""
    return settings.llm(llm).folder or settings.llm_file(llm)


def _link(link: Path, target: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    target = target.absolute()
    if target.is_relative_to(Path.cwd()):  # The project can then be moved or copied.
        target = Path(os.path.relpath(target, link.parent.resolve()))
    link.symlink_to(target)
