import signal
from contextlib import nullcontext
from dataclasses import replace

import polars as pl
import pytest
import torch

from lemon import LemonError, Monitor
from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.corpus.items import read_split
from pipeline.corpus.reader import GraphReader
from pipeline.examples.rows import draw
from pipeline.methods.training.batches import Epoch
from pipeline.methods.training.config import training_config
from pipeline.methods.training.module import MonitorModule
from pipeline.stages import adapt, check, collect, evaluate, fit_baselines, release, report, train
from tests import tiny
from tests.pipeline.project import configure, contents, flip_labels, run


def trained(method="lemon"):
    train.run(Settings.load(), "ragtruth", "one", method)
    return contents("data/monitors/ragtruth/one")


@pytest.mark.parametrize("method", ["lemon", "lemon-signature", "charm"])
def test_neither_the_holdout_nor_any_test_label_reaches_a_monitor(here, method):
    clean = trained(method)
    flip_labels("one", "train", "validation", "test")
    flip_labels("two", "test")
    assert trained(method) == clean
    flip_labels("two", "train")
    assert all(content != clean[name] for name, content in trained(method).items())


def test_early_stopping_keeps_the_best_epoch(here):
    flip_labels("two", "validation")
    trained()
    folder, config = layout.monitor("ragtruth", "one", "lemon"), training_config(Settings.load())
    losses = pl.read_csv(folder / "history.csv")["validation_loss"]
    assert (len(losses), losses.arg_min()) == (1 + config.patience, 0)

    network, batches = Monitor.load(folder).network, []
    for graph, labels, _ in Epoch(
        read_split(["ragtruth"], ["two"], "validation"),
        GraphReader(network=network.config),
        config,
        (0, 0),
    ):
        batches.append(torch.stack([network(graph)[labels >= 0], labels[labels >= 0]]))
    loss = torch.nn.functional.binary_cross_entropy_with_logits(*torch.cat(batches, dim=1))
    assert loss.item() == pytest.approx(losses[0], abs=1e-4)


def test_further_seeds_leave_the_first_as_it_was(here):
    single = trained("lemon-signature")
    configure(here, seeds={"lemon-signature": 2})
    both = trained("lemon-signature")
    assert single.items() < both.items()
    weights = "lemon-signature/{}monitor.safetensors"
    assert both[weights.format("seed-1/")] != both[weights.format("")]


def test_a_family_is_held_out_together(here):
    families = {"a": ["one", "three.b"], "b": ["two"]}
    configure(here, holdout="three.b", families=families)
    assert Settings.load().training_llms("three.b") == ["one", "two"]
    assert Settings.load(leave_out="family").training_llms("three.b") == ["two"]
    with pytest.raises(LemonError, match="besides one's family"):
        Settings.load(leave_out="family", holdout="one", families={"a": ["one", "two"]})
    with pytest.raises(LemonError, match="unknown name 'two'"):
        Settings.load(leave_out="family", families={"a": ["one", "three.b"]})


def test_fine_tuning_uses_as_many_labels_as_it_says(here):
    configure(here, labelled=[4, 9999])
    trained()

    def adapted():
        for count in ("4", "9999"):
            adapt.run(Settings.load(), "ragtruth", "one", count)
        return contents(layout.monitor("ragtruth", "one", "adapted"))

    clean, path = adapted(), layout.labels("ragtruth", "one")
    start = contents(layout.monitor("ragtruth", "one", "lemon"))["monitor.safetensors"]
    assert clean["4/monitor.safetensors"] != start
    assert "9999/monitor.json" not in clean
    labels = pl.read_parquet(path)
    first = sorted(labels.filter(split="train")["id"], key=lambda name: draw(0, name))[:4]
    flipped = pl.when(pl.col("id").is_in(first)).then("labels").otherwise(1 - pl.col("labels"))
    labels.with_columns(labels=flipped).write_parquet(path)
    assert adapted() == clean


def test_one_class_is_refused(here):
    path = layout.labels("ragtruth", "two")
    pl.read_parquet(path).with_columns(pl.col("labels") * 0).write_parquet(path)
    with pytest.raises(LemonError, match="have no wrong token"):
        trained()


def test_a_slurm_job_of_several_tasks_trains_as_any_other_process(here, monkeypatch):
    alone = trained()
    job = {"JOB_NAME": "lemon", "JOB_ID": "1", "NTASKS": "4", "PROCID": "0", "LOCALID": "0"}
    for name, value in job.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert trained() == alone


def test_a_stopped_training_does_not_exit_as_a_success(here, monkeypatch):
    def stop(*_):
        signal.getsignal(signal.SIGTERM)(signal.SIGTERM, None)

    monkeypatch.setattr(MonitorModule, "on_train_batch_start", stop)
    with pytest.raises(SystemExit, match="143"):
        trained()
    assert not layout.monitor("ragtruth", "one", "lemon").exists()


@pytest.mark.slow
def test_two_training_processes(here):
    configure(here, compute={"device": "cpu", "training_devices": 2, "training_strategy": "ddp"})
    run(here, "python", "-m", "pipeline", "train", "ragtruth", "one", "lemon")
    losses = pl.read_csv(layout.monitor("ragtruth", "one", "lemon") / "history.csv")[
        "validation_loss"
    ]
    assert losses[-1] < losses[0] / 2


def test_the_first_monitor_can_go_on_from_a_saved_one(here):
    def weights():
        check.run(Settings.load())
        trained("lemon-signature")
        network = Monitor.load(layout.monitor("ragtruth", "one", "lemon-signature")).network
        return torch.nn.utils.parameters_to_vector(network.parameters())

    saved, training = tiny.monitor("lemon-signature"), Settings.load().training
    saved.save("mine")
    start = torch.nn.utils.parameters_to_vector(saved.network.parameters())
    slowly = training | {"start": "mine", "learning_rate": 1e-4}
    configure(here, training=slowly)
    with pytest.raises(LemonError, match="a monitor of lemon-signature, but"):
        weights()
    configure(here, monitors=["lemon-signature"])
    assert 0 < (weights() - start).abs().max() < 0.01

    collect.run(Settings.load(), "ragtruth")
    before = layout.pool_digest("ragtruth").read_text()
    saved.with_threshold([0.1], 0.5).save("mine")
    collect.run(Settings.load(), "ragtruth")
    assert layout.pool_digest("ragtruth").read_text() != before
    replace(saved, trained_on={"llms": ["one"]}).save("mine")
    with pytest.raises(LemonError, match="one cannot be held out"):
        weights()
    configure(here, training=training | {"start": "jailbreak"})
    with pytest.raises(LemonError, match="does not suit ragtruth"):
        weights()


@pytest.mark.parametrize(("lows", "released"), [((70, 45), True), ((52, 40), False)])
def test_a_task_with_no_interval_leaves_the_release_to_the_others(monkeypatch, lows, released):
    tasks = {"mean": None, "tiny": None, "one": lows[0], "two": lows[1], "pooled: all": 99}
    common = {"holdout": "llm", "method": "lemon-live", "auroc": 80, "response_auroc": 80}
    cells = [common | {"task": k, "low": x, "response_low": x} for k, x in tasks.items()]
    monkeypatch.setattr(release, "read_cells", lambda _: pl.DataFrame(cells))
    with nullcontext() if released else pytest.raises(LemonError, match="as low as 46"):
        release._check_beats_chance("own")


def test_a_monitor_that_does_not_beat_chance_is_not_released(here):
    configure(here, baselines=[], labelled=[])
    flip_labels("two", "train", "validation")
    trained()
    for stage in (fit_baselines, evaluate):
        stage.run(Settings.load(), "ragtruth", "one")
    report.run(Settings.load(), "ragtruth")
    with pytest.raises(LemonError, match="does not show that it beats chance"):
        release.run(Settings.load(), "ragtruth")
    assert not layout.release("ragtruth").exists()
