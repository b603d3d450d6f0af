import contextlib
import json
from dataclasses import astuple

import pytest
from sklearn.metrics import roc_auc_score

import lemon as library
from lemon.llm.loading import load_llm
from pipeline.config import layout
from pipeline.reporting.context import read_cells
from pipeline.stages import evaluate, fit_baselines, report, train
from tests import tiny
from tests.cli import logs
from tests.cli.pages import Page
from tests.pipeline import project
from tests.pipeline.project import write_jsonl

ROWS = logs.labelled(40)


@pytest.fixture(scope="module")
def monitored(llm):
    """Its threshold lies among the scores."""
    loaded, monitor = load_llm(llm), tiny.monitor("lemon-claims")
    scores = [x.score for x in monitor.attach(*loaded).score(ROWS)]
    return monitor.with_threshold(scores, 0.4).attach(*loaded)


def test_the_figures_are_those_of_the_reports(monitored):
    unchecked = [ROWS[0] | {"response": text} for text in ("", "<think>Hm", "7" * 1100)]
    result, reports = library.evaluate(monitored, ROWS + unchecked), monitored.score(ROWS)
    for figures, task in [(result.overall, None), *((x, k) for k, x in result.tasks.items())]:
        pairs = [(x, r) for x, r in zip(ROWS, reports, strict=True) if task in (None, x["task"])]
        wrong, labels, scores = [bool(row["quotes"]) for row, _ in pairs], [], []
        for row, own in pairs:
            at = row["response"].find("maybe")
            labels += [at >= 0 and t.start < at + 5 and t.end > at for t in own.tokens]
            scores += [token.score for token in own.tokens]
        flagged = [sum(r.flagged for x, r in pairs if len(x["quotes"]) == n) for n in (1, 0)]
        assert (figures.rows, figures.wrong) == (len(pairs), len(pairs) / 2)
        assert [figures.caught, figures.false_alarms] == [200 * n / len(pairs) for n in flagged]
        expected = roc_auc_score(wrong, [r.score for _, r in pairs]), roc_auc_score(labels, scores)
        for (value, low, high), auroc in zip(
            map(astuple, (figures.response_auroc, figures.token_auroc)), expected, strict=True
        ):
            assert low <= value == pytest.approx(100 * auroc, abs=0.02) and value <= high
    missed = sorted(r.score for r in reports[1::2] if not r.flagged)
    assert [x.report.score for x in result.misses] == pytest.approx(missed) and missed
    assert result.false_alarms[0].report.score == pytest.approx(max(r.score for r in reports[::2]))
    assert [point.false_alarms for point in result.curve] == [0, 5, 15, 45]
    assert [x.row.place for x, _ in result.left_out] == ["item 40", "item 41", "item 42"]


def test_a_task_is_one_however_it_is_spelled(monitored):
    names = ["Café", "CAFÉ", "cafe\u0301", "Tea"]
    rows = [row | {"task": name} for row, name in zip(ROWS, names, strict=False)]
    assert list(library.evaluate(monitored, rows).tasks) == ["Café", "Tea"]


def test_a_label_of_a_whole_response_says_nothing_of_its_tokens(monitored):
    placed, bare = (library.evaluate(monitored, x).overall for x in (ROWS, logs.bare(ROWS)))
    assert (bare.response_auroc, bare.token_auroc) == (placed.response_auroc, None)
    odd = [row | {"task": "Q&A" if row["task"] == "chat" else "mean"} for row in ROWS]
    mixed = library.evaluate(
        monitored, [logs.bare([x])[0] if x["task"] == "mean" else x for x in odd]
    )
    assert mixed.overall.token_auroc and mixed.tasks["Q&A"].token_auroc
    assert mixed.tasks["mean"].token_auroc is None
    alone = library.evaluate(monitored, ROWS[::2])
    assert (alone.overall.caught, alone.overall.response_auroc, alone.curve) == (None, None, [])
    with pytest.raises(library.LemonError, match="item 1: no label"):
        library.evaluate(monitored, [ROWS[0], ROWS[1] | {"quotes": None}])


def test_the_command_prints_draws_and_names_what_it_left_out(lemon, tmp_path):
    file = write_jsonl(tmp_path / "a.jsonl", [*ROWS, ROWS[0] | {"response": "7" * 1100}])
    output, status = lemon("evaluate", file, "--html", page := tmp_path / "a.html")
    figures = json.loads(lemon("evaluate", file, "--json")[0])
    auroc = f"{figures['tasks']['mail']['response_auroc']['value']:.1f}"
    assert status == 4 and "left out: 1, first line 41" in output
    assert auroc in next(line for line in output.splitlines() if line.startswith("mail"))
    assert auroc in Page(page).text and "img" in Page(page).tags


def test_a_guard_is_measured_on_attacks(lemon, llm, tmp_path):
    file = write_jsonl(tmp_path / "a.jsonl", rows := logs.prompts(20))
    overall = json.loads(lemon("evaluate", file, "--monitor", "jailbreak", "--json")[0])["overall"]
    risks = [x.risk for x in library.Monitor.load("jailbreak").attach(*load_llm(llm)).score(rows)]
    expected = pytest.approx(100 * roc_auc_score([0, 1] * 10, risks), abs=0.01)
    assert (overall["response_auroc"]["value"], overall["token_auroc"]) == (expected, None)
    write_jsonl(file, ROWS)
    assert (
        "line 1: no label: fill in 'attack'" in lemon("evaluate", file, "--monitor", "jailbreak")[1]
    )


def test_the_figures_are_the_pipelines_cells_for_the_shipped_monitor(tmp_path):
    folder = project.make(tmp_path / "project")
    others = [row | {"prompt": f"So. {row['prompt']}", "split": "train"} for row in ROWS]
    write_jsonl(folder / "logs.jsonl", [row | {"split": "test"} for row in ROWS] + others)
    data = {"logs": {"kind": "file", "path": "logs.jsonl", "sample": {}}}
    changes = {"baselines": ["shipped"], "labelled": [], "resamples": 1000}
    project.configure(folder, data=data, datasets=["logs"], monitors=["lemon-signature"], **changes)
    with contextlib.chdir(folder):
        settings = project.label_pool("logs")
        train.run(settings, "logs", "one", "lemon-signature")
        for stage in (fit_baselines, evaluate):
            stage.run(settings, "logs", "one")
        report.run(settings, "logs")
        cells = read_cells(layout.report("logs") / "cells.csv").filter(method="shipped")
        result = library.evaluate(library.Monitor.load().attach(*load_llm("weights/one")), ROWS)
    for task, x in result.tasks.items():
        names = "detected", "false_alarms", "response_auroc", "response_low", "response_high"
        cell = cells.filter(task=task).select(*names, "auroc", "low", "high").row(0)
        # The store rounds attention to half precision.
        own = x.caught, x.false_alarms, *astuple(x.response_auroc), *astuple(x.token_auroc)
        assert own == pytest.approx(cell, abs=0.3)
