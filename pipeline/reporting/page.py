"""The report as one self-contained page."""

import base64
import re
from pathlib import Path
from typing import Any

import polars as pl

from lemon.pages import render_page
from pipeline.reporting import documents, prose


def write_page(path: Path, cells: pl.DataFrame, **content: Any) -> None:
    """The pictures must lie in the folder `figures` beside `path`."""
    render_page(
        path,
        "pipeline.reporting",
        dataset=cells["dataset"][0],
        method=cells["monitor"][0],
        finding=prose.finding(cells),
        provenance=prose.provenance(cells),
        sections=documents.sections(cells),
        key=prose.key(cells),
        legend=prose.legend(cells),
        image=lambda name: _data_url(path.with_name("figures") / f"{name}.png"),
        **content,
    )


def with_images(path: Path) -> str:
    """A Markdown file's text, holding the PNG files that it links to."""
    return re.sub(
        r"(?<=\]\()[\w-]+\.png(?=\))",
        lambda link: _data_url(path.with_name(link[0])),
        path.read_text(encoding="utf-8"),
    )


def _data_url(path: Path) -> str:
    return f"data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}"
