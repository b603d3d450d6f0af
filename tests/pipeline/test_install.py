"""Install into an empty environment, and work outside the checkout."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests import tiny
from tests.cli import logs
from tests.cli.browser import chromium, opened, saved
from tests.pipeline import project
from tests.pipeline.project import run

ROOT = Path(__file__).parents[2]


def from_a_log_to_a_tuned_monitor(there, folder):
    def logged(row):
        request = {"model": "big", "messages": [{"role": "user", "content": row["prompt"]}]}
        message = {"role": "assistant", "content": row["response"]}
        return {"request": request, "response": {"choices": [{"message": message}]}}

    project.write_jsonl(folder / "log.jsonl", map(logged, logs.labelled(40)))
    there("lemon", "score", "--llm", "llm", "log.jsonl", "--out", "s.csv", "--html", "log.html")
    with chromium() as browser, opened(browser, folder / "log.html") as page:
        for row in page.locator("article").all():
            name = "Wrong" if "maybe" in row.inner_text() else "All right"
            row.get_by_role("button", name=name).last.click()
        saved(page, folder / "marked.jsonl")
    assert "20 of 40" in there("lemon", "evaluate", "--llm", "llm", "marked.jsonl")
    tuning = there("lemon", "tune", "--llm", "llm", "marked.jsonl", "--out", "mine")
    assert "Cross-validated in 5 folds" in tuning
    assert "20 of 40" in there(
        "lemon", "evaluate", "--llm", "llm", "marked.jsonl", "--monitor", "mine"
    )


@pytest.mark.slow
def test_the_monitor_alone_from_a_wheel_then_the_pipeline_from_git(tmp_path):
    run(tmp_path, sys.executable, "-m", "venv", "environment")
    path = f"{tmp_path / 'environment/bin'}{os.pathsep}{os.defpath}"

    def there(*command, folder=tmp_path, fails=False):
        return run(folder, *command, fails=fails, environment=os.environ | {"PATH": path})

    install = ["pip", "install", "--no-compile", "--constraint", str(ROOT / "requirements.lock")]
    run(ROOT, "hatchling", "build", "--target", "wheel", "--directory", str(tmp_path))
    there(*install, *map(str, tmp_path.glob("*.whl")))
    installed = {
        package["name"].lower() for package in json.loads(there("pip", "list", "--format=json"))
    }
    assert not installed & {"dvc", "prefect", "pytorch-lightning", "zarr", "polars", "ray"}
    project.write_jsonl(tmp_path / "rows.jsonl", [{"prompt": "Where?", "response": "In Oslo."}])
    score = [
        "lemon",
        "score",
        "--llm",
        str(tiny.save(tmp_path / "llm")),
        "rows.jsonl",
        "--html",
        "a.html",
    ]
    report = there(*score)
    [line] = [line for line in report.splitlines() if line.startswith("{")]
    assert json.loads(line)["text"] == "In Oslo."
    assert "needs the `pipeline` extra" in there("lemon", "init", "team", fails=True)
    assert "needs the `tune` extra" in there("lemon", "evaluate", *score[2:5], fails=True)

    there(*install, *(f"{wheel}[tune]" for wheel in tmp_path.glob("*.whl")))
    assert "dvc" not in there("pip", "list")
    from_a_log_to_a_tuned_monitor(there, tmp_path)

    there("pip", "uninstall", "--yes", "lemon-monitor")
    there(*install, f"lemon-monitor[pipeline] @ git+file://localhost{ROOT}")
    assert there(*score) == report
    there("lemon", "init", "team")
    assert (tmp_path / "team/.lemon/pipeline").resolve().is_relative_to(tmp_path)
    project.add_tiny_llms(tmp_path / "team")
    assert "The full report is" in there("dvc", "repro", folder=tmp_path / "team")
