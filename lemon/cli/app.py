"""The commands. Each imports torch only when it runs, so that `--help` is quick."""

import os
import sys
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, cast

import typer
from typer import Argument

from lemon.cli import terminal
from lemon.cli.calibrate import calibrate
from lemon.cli.evaluate import evaluate
from lemon.cli.generate import generate
from lemon.cli.score import score
from lemon.cli.serve import serve
from lemon.cli.tune import tune
from lemon.extras import require

app = typer.Typer(
    help="Score an LLM's tokens for hallucination, and its prompts for risk, from its attention.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (generate, score, evaluate, calibrate, tune, serve):
    app.command()(command)


@app.command()
def init(
    directory: Annotated[Path, Argument(help="A new or empty folder, or a clone of a project.")],
) -> None:
    """Make a DVC project that trains monitors on your own LLMs and data."""
    require("pipeline", "`lemon init`")
    from pipeline.orchestration.project import create

    create(directory)
    print(f"The project in {directory} is ready. Edit its params.yaml, then run `dvc repro` there.")


def main() -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    # An LLM can write characters that the terminal's encoding lacks.
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    with terminal.reporting_errors():
        app(prog_name="lemon")
