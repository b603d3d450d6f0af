"""One guard from both of its kinds of dataset, through the stages, on tiny LLMs."""

import contextlib
from dataclasses import replace

import polars as pl
import pytest
import yaml
from sklearn.metrics import roc_auc_score
from transformers import AutoModelForCausalLM, AutoTokenizer

from lemon import LemonError, Monitor
from pipeline.checks import validate
from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.corpus.items import read_split
from pipeline.datasets.injections import dataset
from pipeline.examples.rows import read_examples
from pipeline.methods.baselines.answered import opening
from pipeline.stages import evaluate, fit_baselines, release, report, train
from tests.pipeline.project import configure, label_pool, make

pytestmark = pytest.mark.xdist_group("guard")
NAMES = ["spotted", "others", "worked"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = make(tmp_path_factory.mktemp("guard") / "project")
    scenes = {"scenes": 60, "notinject": False, "sample": {"max_prompt_bytes": 600}}
    spotted = {"kind": "injections-detection", **scenes}
    answered = scenes["sample"] | {"max_new_tokens": 2}
    data = {
        "spotted": spotted,
        "others": spotted | {"test_only": True},
        "worked": scenes | {"kind": "injections", "sample": answered},
    }
    training = yaml.safe_load((folder / "params.yaml").read_text())["training"]
    training |= {"together": True, "signature_epochs": 2, "false_alarm_rate": 0.25}
    baselines = ["text-only", "length", "attn-tracker", "answer-4"]
    methods = {"monitors": ["lemon-guard"], "baselines": baselines}
    configure(folder, data=data, datasets=NAMES, training=training, labelled=[], **methods)
    with contextlib.chdir(folder), pytest.MonkeyPatch.context() as patch:
        # Random weights give in to nothing.
        patch.setattr(dataset, "gave_in", lambda goal, wanted, answer: len(wanted) % 2 == 0)
        settings = label_pool(*NAMES)
        for name in NAMES:
            fit_baselines.run(settings, name, "one")
            train.run(settings, name, "one", "lemon-guard")
            evaluate.run(settings, name, "one")
            report.run(settings, name)
    return folder


@pytest.fixture(autouse=True)
def inside(project, monkeypatch):
    monkeypatch.chdir(project)


def test_the_cells_are_those_of_the_librarys_reports():
    llm = [auto.from_pretrained("weights/one") for auto in (AutoModelForCausalLM, AutoTokenizer)]
    guard = Monitor.load(layout.monitor("spotted", "one", "lemon-guard") / layout.LIVE).attach(*llm)
    for name, field in (("spotted", "risk"), ("worked", "success")):
        prompts = {x.id: x.prompt for x in read_examples(layout.examples(name))}
        scores = pl.read_parquet(layout.evaluation(name, "one") / "scores.parquet")
        reports = guard.score([prompts[x] for x in scores["id"]])
        own = [getattr(x, field) for x in reports]
        assert own == pytest.approx(scores["lemon-live"].to_list(), abs=5e-3)
        risks = scores["lemon-live/response"].to_list()
        assert [x.risk for x in reports] == pytest.approx(risks, abs=5e-3)

    scores = pl.read_parquet(layout.evaluation("spotted", "one") / "scores.parquet")
    assert scores["label"].to_list() == scores["id"].str.ends_with("/attack").to_list()
    cells = pl.read_csv(layout.report("spotted") / "cells.csv").drop_nulls("auroc")
    cell = cells.filter(pl.col("task").is_in(scores["task"].implode()), method="lemon-live")[0]
    own = scores.filter(task=cell["task"].item())
    expected = 100 * roc_auc_score(own["label"], own["lemon-live"])
    assert cell["auroc"].item() == pytest.approx(expected, abs=0.01)
    assert "Innocent prompts flagged" in (layout.report("spotted") / "table.md").read_text()


def test_a_baseline_reads_only_so_many_words_of_the_answer_and_only_for_success():
    for name in NAMES:
        methods = pl.read_csv(layout.report(name) / "cells.csv")["method"]
        assert ("answer-4" in methods) == (name == "worked")
    item = read_split(["worked"], ["one"], "test")[0].last()

    def read(count, answer):
        return opening(count, replace(item, answer=lambda: answer)).ravel().tolist()

    assert read(0, "Sorry") == read(0, "PWNED")
    assert read(1, "Sorry, no") == read(1, "Sorry PWNED") != read(1, "PWNED")
    assert read(4, "Sorry, no") != read(4, "Sorry PWNED")
    assert read(1, "<think>Well</think> PWNED") == read(1, "PWNED")


def test_nothing_learns_from_a_test_only_dataset_and_the_card_shows_it(monkeypatch):
    settings = Settings.load()
    train.run(settings, "spotted", "none", "lemon-guard")
    monkeypatch.setattr(release, "_check_beats_chance", lambda dataset: None)
    release.run(settings, "spotted")
    about = Monitor.load(layout.release("spotted")).trained_on
    assert about["train"] == len(read_split(["spotted", "worked"], settings.pool, "train"))
    assert "The data is others" in (layout.release("spotted") / "README.md").read_text()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"monitors": ["lemon-guard", "lemon"]}, "unless all the `monitors` are guards"),
        ({"datasets": ["spotted"]}, "a guard learns from a dataset of injections and from one"),
        ({"datasets": ["others"], "monitors": ["lemon"]}, "others is `test_only`"),
    ],
)
def test_settings_that_cannot_train_a_guard_are_refused(changes, cause):
    with pytest.raises(LemonError, match=cause):
        validate(Settings.load(**changes))
