import hashlib
import json
import re
from pathlib import Path

import pytest
import yaml

from docs.results.render import pages
from pipeline.checks import validate
from pipeline.config.settings import Settings
from pipeline.config.validation import read_validated
from tests.pipeline import ties

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "docs" / "results"

# Cells that were made outside DVC. Remove a name when an experiment replaces it. Never add one.
UNLOCKED = {"ragtruth", "families", "ablations", "secrets", "tensortrust"}
MARK = "no lock file"


def test_no_other_cells_lack_a_lock_file():
    assert {file.stem for file in RESULTS.glob("*.csv")} == UNLOCKED
    for folder in (ROOT / "experiments").iterdir():
        if {file.name for file in folder.iterdir()} != {"params.yaml"}:
            ties.check_experiment(folder)


@pytest.mark.parametrize("page", ["README.md", "docs/results.md"])
def test_each_published_table_holds_the_figures_of_locked_cells_or_is_marked(page):
    parts = re.split(r"(?m)^(?=## )", (ROOT / page).read_text())
    locked = 0
    for part in parts:
        for name, task, lines in ties.published(part):
            if (file := ROOT / name).is_dir():
                ties.check_datasets(file, task, lines)
                ties.check_experiment(file)
                locked += 1
                continue
            ties.check_figures(file, task, lines)
            if file.parent == RESULTS:
                assert page != "README.md"
                assert MARK in part.splitlines()[0]
            else:
                ties.check_experiment(file.parent)
                locked += 1
    assert locked, "Run `make table-hallucination`."


def test_a_changed_figure_in_the_readme_is_noticed():
    name, method, lines = next(ties.published((ROOT / "README.md").read_text()))
    lines[1][2] = "12.3%"
    with pytest.raises(AssertionError):
        ties.check_datasets(ROOT / name, method, lines)


def test_pages_with_unlocked_figures_say_so_and_credit_no_command():
    section = (ROOT / "docs/results.md").read_text().split(f"\n## Tables with {MARK}")[1]
    assert "make table-" not in section.split("\n## ")[0]
    for page in RESULTS.glob("*.md"):
        assert MARK in page.read_text(), page
        assert "make table-" not in page.read_text(), page


def test_the_pages_are_up_to_date():
    stale = [path.name for path, text in pages().items() if path.read_text() != text]
    assert stale == [], "Run `make results`."


@pytest.mark.parametrize(
    ("name", "experiment", "dataset"),
    [("hallucination", "hallucination", "edits"), ("jailbreak", "guard", "injections-detection")],
)
def test_a_shipped_monitor_is_the_release_of_its_experiment(name, experiment, dataset):
    stages = yaml.safe_load((ROOT / "experiments" / experiment / "dvc.lock").read_text())["stages"]
    files = sorted((ROOT / "lemon/pretrained" / name).iterdir())
    listing = json.dumps([{"md5": ties.md5(file), "relpath": file.name} for file in files])
    [release] = stages[f"release@{dataset}"]["outs"]
    assert release["md5"] == f"{hashlib.md5(listing.encode()).hexdigest()}.dir"


def test_each_experiment_is_listed_and_those_not_yet_run_have_valid_settings(monkeypatch):
    monkeypatch.chdir(ROOT)
    listed = re.findall(r"(?m)^\| `make table-(\S+)`", (ROOT / "docs/results.md").read_text())
    assert sorted(listed) == sorted(folder.name for folder in Path("experiments").iterdir())
    for folder in Path("experiments").iterdir():
        if not (folder / "dvc.lock").exists():
            validate(read_validated(Settings, folder / "params.yaml"))


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [
        (page, to)
        for page in pages
        for to in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    ]
    assert links
    assert [(page.name, to) for page, to in links if not (page.parent / to).exists()] == []
