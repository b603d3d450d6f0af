import polars as pl
import pytest
import torch

from lemon import LemonError, Monitor
from pipeline import layout
from pipeline.corpus import read_split
from pipeline.reader import GraphReader
from pipeline.settings import Settings
from pipeline.stages import fit_baselines, train
from pipeline.training.batches import Epoch
from tests.pipeline.project import configure, contents, run


def flip_labels(llm, *splits):
    path = layout.labels("ragtruth", llm)
    flipped = pl.when(pl.col("split").is_in(splits)).then(1 - pl.col("labels")).otherwise("labels")
    pl.read_parquet(path).with_columns(labels=flipped).write_parquet(path)


def trained(method="lemon"):
    train.run(Settings.load(), "ragtruth", "one", method)
    fit_baselines.run(Settings.load(), "ragtruth", "one")
    return contents("data/monitors/ragtruth/one")


@pytest.mark.parametrize("method", ["lemon", "lemon-per-cell"])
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
    folder, settings = layout.monitor("ragtruth", "one", "lemon"), Settings.load()
    losses = pl.read_csv(folder / "history.csv")["validation_loss"]
    assert (len(losses), losses.arg_min()) == (1 + settings.training.patience, 0)

    network, batches = Monitor.load(folder).network, []
    for graph, labels in Epoch(
        read_split("ragtruth", ["two"], "validation"), GraphReader(), settings.training, (0, 0)
    ):
        batches.append(torch.stack([network(graph)[labels >= 0], labels[labels >= 0]]))
    loss = torch.nn.functional.binary_cross_entropy_with_logits(*torch.cat(batches, dim=1))
    assert loss.item() == pytest.approx(losses[0], abs=1e-4)


def test_one_class_is_refused(here):
    path = layout.labels("ragtruth", "two")
    pl.read_parquet(path).with_columns(pl.col("labels") * 0).write_parquet(path)
    with pytest.raises(LemonError, match="have no wrong token"):
        trained()


@pytest.mark.slow
def test_two_training_processes(here):
    configure(here, compute={"device": "cpu", "training_devices": 2, "training_strategy": "ddp"})
    run(here, "python", "-m", "pipeline", "train", "ragtruth", "one", "lemon")
    losses = pl.read_csv(layout.monitor("ragtruth", "one", "lemon") / "history.csv")[
        "validation_loss"
    ]
    assert losses[-1] < losses[0] / 2
