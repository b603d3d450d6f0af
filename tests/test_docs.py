import re
from pathlib import Path

import polars as pl
import pytest

from pipeline.tables import markdown, release_table

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "docs" / "results"


@pytest.mark.parametrize("dataset", ["ragtruth", "records"])
def test_tables_are_those_of_the_committed_cells(dataset):
    cells = pl.read_csv(RESULTS / f"{dataset}.csv")
    assert (RESULTS / f"{dataset}.md").read_text() == f"# {dataset}\n\n{markdown(cells)}"


def test_the_model_card_quotes_the_committed_cells():
    card = (ROOT / "lemon/monitors/hallucination/README.md").read_text()
    assert release_table(pl.read_csv(RESULTS / "ragtruth.csv")) in card


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [
        (page, to)
        for page in pages
        for to in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    ]
    assert links
    assert [(page.name, to) for page, to in links if not (page.parent / to).exists()] == []
