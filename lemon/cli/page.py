"""One self-contained page of shaded responses."""

from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from lemon.files.atomic import write_atomically
from lemon.report import Report, visible


class Entry(NamedTuple):
    place: str
    prompt: Any
    report: Report
    columns: dict[str, Any]


def write_page(path: Path, entries: list[Entry], title: str, llm: str) -> None:
    templates = Environment(
        loader=PackageLoader("lemon.cli", "."), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("page.html").render(
        entries=sorted(entries, key=lambda entry: -entry.report.score),
        flagged=sum(bool(entry.report.spans) for entry in entries),
        threshold=entries[0].report.threshold,
        title=title,
        llm=llm,
        visible=visible,
    )
    write_atomically(path, page.encode(errors="replace"))
