"""Write every page that shows results from the committed cells. `make results` runs this."""

import re
from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pipeline.reporting import documents, formats, prose, tables
from pipeline.reporting.context import read_cells

ROOT = Path(__file__).resolve().parents[2]
UNLOCKED = (
    "These tables have no lock file. They were made outside DVC, by scripts that called the "
    "pipeline's stage functions."
)
_README_PART = re.compile(r"(?s)(?<=<!-- results: start -->\n).*(?=<!-- results: end -->)")


def pages(root: Path = ROOT) -> dict[Path, str]:
    here = root / "docs" / "results"
    files = [*here.glob("*.csv"), *root.glob("experiments/*/*.csv")]
    runs = {file.relative_to(root).as_posix(): read_cells(file) for file in files}

    def cells(run: str, task: str) -> pl.DataFrame:
        return tables.zero_shot(runs[run]).filter(task=task)

    def cell(run: str, task: str, method: str, holdout: str = "mean") -> dict[str, Any]:
        return runs[run].filter(task=task, method=method, holdout=holdout).row(0, named=True)

    def table(run: str, task: str, lines: formats.Table) -> str:
        """The comment tells readers, and tests/test_docs.py, which cells the figures are from."""
        return f"<!-- cells: {run} {task} -->\n\n{formats.markdown_table(lines)}" if lines else ""

    templates = Environment(
        loader=FileSystemLoader(here), undefined=StrictUndefined, keep_trailing_newline=True
    )
    templates.globals.update(
        runs=runs, cells=cells, cell=cell, table=table, tables=tables, prose=prose, pl=pl
    )
    templates.globals["formats"] = formats
    made = {file.parent.name for file in root.glob("experiments/*/dvc.lock")}
    headline = templates.get_template("readme.jinja").render()
    readme = (root / "README.md").read_text(encoding="utf-8")
    result = {
        root / "README.md": _README_PART.sub(lambda _: headline, readme),
        here.with_suffix(".md"): templates.get_template("overview.jinja").render(made=made),
    }
    for page in here.glob("*.md"):
        result[page] = documents.markdown(read_cells(page.with_suffix(".csv")), UNLOCKED)
    return result


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
