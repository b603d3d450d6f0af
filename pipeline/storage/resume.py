"""Work that outlives a stage, in folders named by a digest of everything that it depends on.

DVC deletes a stage's output before running it. So partial work lives in a work folder, and moves
into place when it is complete. What an LLM has computed is also kept for later, in a cache folder.
"""

import shutil
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from pipeline.config import layout
from pipeline.config.code import code_digest, listing
from pipeline.storage.digests import text_digest


def work_folder(output: Path, *inputs: object, code: Sequence[str] = ()) -> Path:
    """The folder for making `output` from `inputs` with `code`. Other attempts are deleted."""
    folder = _attempts(output) / _name(code, inputs)
    folder.mkdir(parents=True, exist_ok=True)
    for other in set(folder.parent.iterdir()) - {folder}:
        shutil.rmtree(other)
    return folder.resolve()


def cache_folder(kind: str, llm: str, *inputs: object, code: Sequence[str]) -> Path:
    """The folder for an LLM's answers or graphs. Others stay, as another checkout may use them."""
    return layout.CACHE / kind / llm / _name(code, inputs)


def fitted_once(
    name: str, inputs: Sequence[object], make: Callable[[Path], None], wait: bool = True
) -> Path:
    """The cached folder that `make` writes, for a fit that several stages need.

    Without `wait`, it raises `filelock.Timeout` while another stage is making it.
    """
    key = text_digest([listing("train"), version("torch"), *inputs])[:16]
    (folder := layout.CACHE / "fits" / name / key).parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock"), blocking=wait):
        if not folder.exists():
            shutil.rmtree(partial := folder.with_suffix(".partial"), ignore_errors=True)
            make(partial)
            partial.rename(folder)
    return folder


def publish(result: Path, output: Path) -> None:
    """Move `result` out of its work folder to `output`, and delete that folder."""
    output.parent.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(output, ignore_errors=True)
    # Out of the named folder first, so that a kill cannot leave its records without the result.
    spent = result.parent.rename(result.parent.with_name("spent"))
    shutil.move(spent / result.name, output)
    shutil.rmtree(_attempts(output))


def _attempts(output: Path) -> Path:
    return layout.WORK / output.relative_to(layout.DATA)


def _name(code: Sequence[str], inputs: tuple) -> str:
    return text_digest([code_digest(*code), version("transformers"), *inputs])[:16]
