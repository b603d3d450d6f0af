"""A monitor of claims, trained on two datasets together."""

import contextlib
import shutil
import zlib

import polars as pl
import pytest
import torch
import yaml
from sklearn.metrics import roc_auc_score
from transformers import AutoConfig, AutoModelForSequenceClassification

from lemon import LemonError, Monitor
from lemon.claims.worded import Worded
from lemon.llm.encoder import Encoder
from pipeline.checks import validate
from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.corpus.items import Corpus
from pipeline.examples.rows import Example, read_examples, write_rows
from pipeline.methods.baselines.nli import Checker
from pipeline.methods.training.claimed import Claimed, is_usable
from pipeline.methods.training.module import Module
from pipeline.methods.training.text import common_words
from pipeline.stages import evaluate, fit_baselines, report, train
from tests import tiny
from tests.pipeline import project

METHOD, RATE = "lemon-claims", 0.2


@pytest.fixture(scope="module")
def trained(aligned, tmp_path_factory):
    folder = shutil.copytree(aligned, tmp_path_factory.mktemp("claims") / "project", symlinks=True)
    params = yaml.safe_load((folder / "params.yaml").read_text())
    project.configure(
        folder,
        datasets=["ragtruth", "other"],
        data=params["data"] | {"other": params["data"]["ragtruth"] | {"without": ["entropy"]}},
        monitors=[METHOD],
        baselines=["entropy", "mean-entropy"],
        labelled=[],
        training=params["training"] | {"together": True, "false_alarm_rate": RATE, "max_epochs": 2},
    )
    with contextlib.chdir(folder):
        project.check.run(settings := Settings.load())
        for dataset in settings.datasets:
            project.prepare.run(settings, dataset)
            for llm in settings.pool:
                for stage in (project.generate, project.extract, project.align):
                    stage.run(settings, dataset, llm)
        for dataset in settings.datasets:
            train.run(settings, dataset, "one", METHOD)
            fit_baselines.run(settings, dataset, "one")
            evaluate.run(settings, dataset, "one")
    return folder


@pytest.fixture
def here(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(folder := shutil.copytree(trained, tmp_path / "project", symlinks=True))
    return folder


def monitor_files(dataset="ragtruth"):
    return project.contents(layout.monitor(dataset, "one", METHOD))


def reports(llm, split):
    """What the library says of an LLM's responses, and whether each is wrong."""
    monitor = Monitor.load(layout.monitor("ragtruth", "one", METHOD) / layout.LIVE)
    model, encoder, _ = Settings.load().llm(llm).load("cpu")
    examples = [x for x in read_examples(layout.examples("ragtruth")) if x.split == split]
    prompts, responses = [x.prompt for x in examples], [x.response for x in examples]
    scored = monitor.attach(model, encoder.tokenizer).score(prompts, responses)
    return examples, scored, [bool(example.truth["wrong"]) for example in examples]


def test_the_cells_are_what_the_library_says(here):
    examples, scored, wrong = reports("one", "test")
    cells = pl.read_parquet(layout.evaluation("ragtruth", "one") / "cells.parquet")
    scores = pl.read_parquet(layout.evaluation("ragtruth", "one") / "scores.parquet")
    stored = dict(scores.select("id", "lemon-live/response").iter_rows())
    assert [stored[x.id] for x in examples] == pytest.approx([r.score for r in scored], abs=2e-3)
    rows = pl.DataFrame({"task": [x.task for x in examples], "wrong": wrong})
    rows = rows.with_columns(score=pl.Series([stored[x.id] for x in examples])).filter(task="QA")
    cell = cells.filter(task="QA", method="lemon-live").row(0, named=True)
    assert cell["response_auroc"] == pytest.approx(
        100 * roc_auc_score(rows["wrong"], rows["score"])
    )
    assert cell["detected"] == 100 * (rows.filter("wrong")["score"] > 0.5).mean() == 100
    assert all("0789" in r.claims[0].spans[0].text for r, w in zip(scored, wrong, strict=True) if w)


def test_the_threshold_has_its_rate_on_validation_responses(here):
    _, scored, wrong = reports("two", "validation")
    faithful = sorted(r.score for r, is_wrong in zip(scored, wrong, strict=True) if not is_wrong)
    both = sorted(faithful * 2)  # The two datasets have the same rows.
    assert both[-int(RATE * (len(both) + 1))] == pytest.approx(0.5, abs=2e-3)


def test_a_text_that_no_llm_has_read_has_the_same_words_and_only_its_own_labels(tokenizer):
    text = 'Steps:\n1. Wait "two days."\n2. Wash it. Done'
    span = text.index(' "two'), text.index("\n2.") + 1
    example = Example(
        "a", "a", "QA", "train", "Wait.", response=text, given=[[span], None, ["addition"]]
    )
    claimed = Claimed.of_example("mine", example)
    tokenized = Worded.of(text, [0, *Encoder(tokenizer).response(text).ends], None)
    assert (claimed.worded.spans, claimed.worded.claim.tolist()) == (
        tokenized.spans,
        tokenized.claim.tolist(),
    )
    assert (
        claimed.worded.by_word(claimed.targets).tolist()
        == [[0, -1]] * 2 + [[1, 1]] * 2 + [[0, -1]] * 3
    )


def test_a_word_is_common_if_it_has_many_neighbours_however_often_a_template_comes():
    nouns = [a + b for a in "bcdfg" for b in "aeiou"]
    texts = [f"The {noun} sleeps" for noun in nouns] + ["Yours faithfully, 12"] * 99
    examples = (Example("a", "a", "QA", "train", "Hi", response=x, given=[[]]) for x in texts)
    responses = [Claimed.of_example("mine", example) for example in examples]
    assert set(common_words(responses, 9)) == {zlib.crc32(b"the"), zlib.crc32(b"sleeps")}


def test_one_fit_serves_every_dataset(here, monkeypatch):
    assert monitor_files() == monitor_files("other")
    about = Monitor.load(layout.monitor("other", "one", METHOD)).trained_on
    assert about["train"] == 2 * len(Corpus("ragtruth", "two").split("train"))
    monkeypatch.setattr(Module, "on_validation_end", lambda _: pytest.fail("It trained again."))
    train.run(Settings.load(), "other", "one", METHOD)
    assert monitor_files() == monitor_files("other")


def test_neither_the_holdout_nor_any_test_label_reaches_it(here):
    def retrained(split):
        examples = read_examples(path := layout.examples("ragtruth"))
        everything = [[[0, 999]], None, [], None]
        write_rows(
            [x._replace(given=everything) if x.split == split else x for x in examples], path
        )
        train.run(Settings.load(), "ragtruth", "one", METHOD)
        return monitor_files()

    clean = monitor_files()
    project.flip_labels("one", "train", "validation", "test")
    project.flip_labels("two", "test")
    assert retrained("test") == clean
    assert retrained("train")["monitor.safetensors"] != clean["monitor.safetensors"]
    own = Example("a", "a", "QA", "train", "Hi", response="Hi", only_llm="one", given=[[]])
    assert [is_usable(own, "train", llms) for llms in (["two"], ["one"])] == [False, True]


def test_a_report_leads_with_responses_and_leaves_out_what_its_dataset_does(here):
    for dataset in ("ragtruth", "other"):
        report.run(Settings.load(), dataset)
    table, other = ((layout.report(x) / "table.md").read_text() for x in ("ragtruth", "other"))
    assert table.index("False alarms, %") < table.index("Revised AUROC")
    assert ("| entropy" in table, "| entropy" in other) == (True, False)
    scores = pl.read_parquet(layout.evaluation("other", "one") / "scores.parquet")
    means = scores.group_by("id").agg(pl.col("mean-entropy", "mean-entropy/response").mean())
    assert means["mean-entropy"].to_list() == pytest.approx(
        means["mean-entropy/response"].to_list()
    )


def test_an_outsider_gets_tables_and_the_release_has_a_card_for_both_datasets(here):
    project.configure(here, holdout="three.b", pool=["two"], release=["other"])
    project.run(here, "python", "-m", "pipeline.repro")
    card = (layout.release("other") / "README.md").read_text()
    assert [name in card for name in ("### `ragtruth`", "### `other`", "(three.b)")] == [True] * 3
    assert len([x for x in (layout.CACHE / "fits" / METHOD).iterdir() if x.is_dir()]) == 1
    assert Monitor.load(layout.release("other")).trained_on["dataset"] == "other, ragtruth"


def test_datasets_that_train_together_need_one_objective(here):
    data = yaml.safe_load((here / "params.yaml").read_text())["data"]
    secrets = {"kind": "secrets", "sample": {}}
    project.configure(here, data=data | {"other": secrets}, monitors=["lemon"])
    with pytest.raises(LemonError, match="datasets that have one objective"):
        validate(Settings.load())


def test_nli_reads_all_of_a_long_prompt_and_keeps_its_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("torch.cpu.get_capabilities", dict)
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1}
    config = AutoConfig.for_model(
        "bert",
        vocab_size=tiny.VOCABULARY,
        max_position_embeddings=48,
        initializer_range=0.5,
        id2label={0: "contradiction", 1: "entailment"},
        label2id={"contradiction": 0, "entailment": 1},
        **sizes,
    )
    torch.manual_seed(0)
    (model := AutoModelForSequenceClassification.from_config(config).eval()).save_pretrained("nli")
    (tokenizer := tiny.tokenizer()).save_pretrained("nli")
    expected = model(tokenizer("Anna", "Ben", return_tensors="pt").input_ids).logits.softmax(-1)
    checker, seen = Checker("nli", "main", "cpu"), []
    assert checker.doubts("Anna", [" Ben"]) == pytest.approx([expected[0, 0].item()], abs=1e-5)
    checker._loaded[0].register_forward_pre_hook(lambda _, ids: seen.append(ids[0][0].tolist()))
    prompt = " ".join(map(str, range(100, 140)))
    assert checker.doubts(prompt, ["Ben"]) == checker.doubts(prompt, ["Ben"])
    assert 3 < len(seen) == len(set(map(tuple, seen)))
    assert all(any(word in tokenizer.decode(ids) for ids in seen) for word in prompt.split())
