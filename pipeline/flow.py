"""The Prefect flow: one task per DVC stage. `python -m pipeline.flow` runs it."""

import base64
import os
import re
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

import psutil
import typer
from dvc.utils.serialize import modify_yaml
from prefect import flow, get_run_logger, task
from prefect.artifacts import create_image_artifact, create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed

from lemon.cli.terminal import inert, run_command
from lemon.errors import LemonError
from pipeline import layout
from pipeline.machine import Machine, need_of
from pipeline.plan import Step, plan
from pipeline.settings import PARAMS, Settings

RETRY_DELAYS = [5, 30, 120]


class DownloadError(LemonError):
    """A stage failed in a way that may pass."""


@flow(name="lemon")
def leave_one_out(
    holdout: str | None = None, pool: list[str] | None = None, datasets: list[str] | None = None
) -> None:
    """Train monitors and score them on held-out LLMs. The choices are saved in params.yaml.

    Args:
        holdout: The LLM to test on, or `all` for each LLM of the pool in turn.
        pool: The LLMs whose labels train the monitors.
        datasets: Each gets a table.
    """
    settings = _choose(holdout=holdout, pool=pool, datasets=datasets)
    machine, futures = Machine.here(settings.compute.device), dict[str, Any]()
    with _ending_stages(machine):
        for step in plan():
            upstream = [futures[name] for name in step.after]
            named = run_stage.with_options(name=step.name)
            futures[step.name] = named.submit(step, settings, machine, wait_for=upstream)
        for future in futures.values():
            future.wait()
    for future in futures.values():
        future.result()
    for dataset in settings.datasets:
        _show(dataset)


def _choose(**choices: Any) -> Settings:
    changes = {name: value for name, value in choices.items() if value is not None}
    if "datasets" in changes:
        changes["release"] = [
            name for name in Settings.load().release if name in changes["datasets"]
        ]
    settings = Settings.load(**changes)  # Before anything is written.
    if changes:
        with modify_yaml(PARAMS) as params:
            params.update({name: value for name, value in changes.items() if params[name] != value})
    return settings


def _is_download(task: Any, run: Any, state: Any) -> bool:
    return isinstance(state.result(raise_on_failure=False), DownloadError)


@task(
    cache_policy=NO_CACHE,
    retries=len(RETRY_DELAYS),
    retry_delay_seconds=RETRY_DELAYS,
    retry_condition_fn=_is_download,
)
def run_stage(step: Step, settings: Settings, machine: Machine) -> Any:
    if step.clean:
        return Completed(name="Skipped", message="Nothing has changed.")
    command = [sys.executable, "-m", "dvc", "--wait-for-lock", "repro", "-s", step.address]
    logger, last = get_run_logger(), deque[str](maxlen=20)
    need = need_of(settings, *step.arguments)
    with machine.reserve(need) as gpus:
        environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "CUDA_VISIBLE_DEVICES": ",".join(gpus),
            "OMP_NUM_THREADS": str(machine.threads(need)),
            "PYTHONUNBUFFERED": "1",
        }
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            for line in filter(None, map(str.rstrip, process.stdout or [])):
                logger.info("%s", inert(line))
                last.append(line)
    if process.returncode:
        message = "\n".join([f"{step.name} failed:", *last])
        raise (DownloadError if "Error: Could not download" in message else LemonError)(message)
    return None


@contextmanager
def _ending_stages(machine: Machine) -> Iterator[None]:
    """A cancelled run takes its stages with it. They resume in the next."""
    try:
        yield
    finally:
        machine.close()
        for child in psutil.Process().children():
            with suppress(psutil.NoSuchProcess):
                if "--wait-for-lock" in child.cmdline():
                    for process in [*child.children(recursive=True), child]:
                        process.terminate()


def _show(dataset: str) -> None:
    key, report = re.sub("[^a-z0-9]", "-", dataset.lower()), layout.report(dataset)
    table = (report / "table.md").read_text(encoding="utf-8")
    create_markdown_artifact(table, key=f"{key}-table")
    figure = base64.b64encode((report / "roc.png").read_bytes()).decode()
    create_image_artifact(f"data:image/png;base64,{figure}", key=f"{key}-roc")
    print(table)


def main(
    holdout: str | None = None,
    pool: Annotated[list[str] | None, typer.Option(help="Repeat for each LLM.")] = None,
    dataset: Annotated[list[str] | None, typer.Option(help="Repeat for each dataset.")] = None,
) -> None:
    """Run the flow. Options that are left out keep their values in params.yaml."""
    leave_one_out(holdout, pool, dataset)


if __name__ == "__main__":
    run_command(main)
