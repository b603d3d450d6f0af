"""The options that several commands take, and what they name."""

import json
import sys
from collections import defaultdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from lemon.errors import LemonError
from lemon.files.columns import ROLES, Columns

if TYPE_CHECKING:
    from lemon.monitor import Monitor
    from lemon.monitored import Monitored


class Precision(StrEnum):
    float32 = "float32"
    bfloat16 = "bfloat16"
    float16 = "float16"


LLM = Annotated[str, Option(help="A Hugging Face id or a folder.", show_default=False)]
MonitorName = Annotated[
    str | None,
    Option(help="A shipped monitor, a folder or a Hugging Face id. Default: hallucination."),
]
NewMonitor = Annotated[Path, Option(help="A new folder for the monitor.", show_default=False)]
Device = Annotated[str, Option(help="cpu, cuda, cuda:1, ... auto uses the GPUs there are.")]
Dtype = Annotated[Precision | None, Option(help="Default: float32 on a CPU, else the LLM's own.")]
TemplateOptions = Annotated[
    list[str] | None,
    Option(
        "--template-option",
        metavar="NAME=VALUE",
        help="For the chat template, such as enable_thinking=false. Repeatable.",
    ),
]
File = Annotated[
    Path,
    Argument(
        help="JSONL, JSON, CSV, TSV, xlsx, Parquet or a folder of it, or - for standard input."
    ),
]
ColumnNames = Annotated[
    list[str] | None,
    Option(
        metavar="ROLE=NAME,...",
        help=f"The column of a role, or ROLE= for none. The roles are {', '.join(ROLES)}.",
    ),
]
Encoding = Annotated[str, Option(help="Of a text file, such as cp1252 or utf-16.")]
Format = Annotated[
    str | None,
    Option(help="Such as csv or jsonl.gz. Default: the name's ending; jsonl for standard input."),
]
Sheet = Annotated[str | None, Option(help="The sheet to read of a workbook.")]


def parse_columns(given: list[str] | None) -> Columns:
    choices = defaultdict[str, list[str]](list)
    for pair in (pair for option in given or [] for pair in option.split(",") if pair.strip()):
        role, name = _pair("--columns", pair)
        choices[role].append(name.strip())
    return Columns(choices)


def parse_template_options(given: list[str] | None) -> dict[str, Any]:
    """A value is JSON, or else text. As text, Python's False would count as true."""
    options = {}
    for name, text in (_pair("--template-option", pair) for pair in given or []):
        try:
            options[name] = json.loads(text.lower() if text.lower() in ("true", "false") else text)
        except ValueError:
            options[name] = text
    return options


def _pair(option: str, text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise LemonError(f"{option} takes pairs with = between them, not {text!r}.")
    return name.strip(), value


def load_monitor(name: str | None) -> "Monitor":
    from lemon.monitor import Monitor

    return Monitor.load(name)


def attach(
    monitor: "Monitor",
    llm: str,
    device: str,
    dtype: Precision | None,
    guard: "Monitor | None" = None,
) -> "Monitored":
    from transformers.utils.logging import disable_progress_bar

    from lemon.llm.loading import load_llm

    if not sys.stderr.isatty():
        disable_progress_bar()
    return monitor.attach(*load_llm(llm, device, dtype and dtype.value), guard)
