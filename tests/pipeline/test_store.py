import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import zarr

from lemon import LemonError
from lemon.attention.features import Features
from lemon.attention.replay import Exchange, replay
from lemon.nn.config import NetworkConfig
from lemon.signature.cache import Probing
from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.corpus.items import Corpus
from pipeline.corpus.reader import GraphReader
from pipeline.examples.rows import read_responses, write_rows
from pipeline.stages import align, extract
from pipeline.storage import writing
from tests import reference

PATH = layout.graphs("ragtruth", "two")


def test_stored_graphs_are_the_replayed_ones_in_under_40_bytes_a_head(here):
    corpus, llm = Corpus("ragtruth", "two"), Settings.load().llm("two").load("cpu")
    responses = {r.id: r for r in read_responses(layout.responses("ragtruth", "two"))}
    for item in corpus.split("train")[::7]:
        response = responses[item.id]
        exchange = Exchange(
            llm.encoder.prompt(response.prompt), llm.encoder.response(response.text).ids
        )
        reference.assert_same_graph(
            GraphReader().graph(item), next(replay(llm.model, [exchange])), 1e-3
        )
    tokens = sum(entry.length for entry in corpus.store.places.values())
    files = (file for file in PATH.rglob("*") if file.is_file() and "hidden" not in file.parts)
    size = sum(file.stat().st_size for file in files)
    assert size / (tokens * 3 * 4) < 40


def test_a_reader_gives_a_network_its_own_features(here):
    corpus = Corpus("ragtruth", "two")
    item, statistics = corpus.split("train")[0], ("mean", "spread", "bigram")
    features = Features(heads=("peak", "self"), tokens=("entropy",), statistics=statistics)
    own, whole = GraphReader(network=NetworkConfig(features=features)), GraphReader()
    assert torch.equal(own.graph(item).heads, whole.graph(item).heads[..., [7, 0]])
    assert np.array_equal(own.graph(item).heads[0], item.head_features("peak", "self"))
    assert torch.equal(own.graph(item).tokens, whole.graph(item).tokens[..., [1]])
    expected = whole.signature(corpus.store)[:, :, [7, 0]][..., [0, 1, 5]]
    assert torch.equal(own.signature(corpus.store), expected)


def test_the_pipelines_signature_is_the_one_that_users_get(here):
    llm = Settings.load().llm("two").load("cpu")
    stored = GraphReader().signature(Corpus("ragtruth", "two").store)
    torch.testing.assert_close(
        stored, Probing(llm.model, llm.encoder, len(stored)).signature, atol=2e-3, rtol=0
    )


def set_attribute(name, value):
    zarr.open_group(PATH, mode="r+").attrs[name] = value


def swap_in_another_llms_store():
    shutil.rmtree(PATH)
    shutil.copytree(layout.graphs("ragtruth", "one"), PATH)


def change_the_responses():
    path = layout.responses("ragtruth", "two")
    write_rows(read_responses(path)[1:], path)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda: shutil.rmtree(PATH), "no store at"),
        (lambda: zarr.open_group(PATH, mode="r+").attrs.pop("files"), "unfinished"),
        (lambda: (PATH / "heads/c/0/0/0/0").unlink(), "heads/c/0/0/0/0 is missing"),
        (lambda: (PATH / "tokens/c/0/0").write_bytes(b"x"), "cut short"),
        (lambda: zarr.create_group(PATH, overwrite=True), "not a LEMON graph store"),
        (lambda: zarr.create_array(PATH, shape=(1,), dtype="f", overwrite=True), "not a LEMON"),
        (lambda: set_attribute("version", 6), "format version 6"),
        (swap_in_another_llms_store, "the LLM one"),
        (change_the_responses, "other responses"),
    ],
)
def test_a_bad_store_is_refused_by_name(here, damage, cause):
    damage()
    with pytest.raises(LemonError, match=cause) as error:
        Corpus("ragtruth", "two")
    assert str(PATH) in str(error.value)


@pytest.mark.parametrize("array", ["heads", "tokens", "ends"])
@pytest.mark.parametrize("part", [slice(24, 40), slice(-64, -8), slice(None)])
def test_zeroed_bytes_in_a_shard_are_refused(here, array, part):
    """In a chunk, in the shard's index, and everywhere."""
    shard = next(file for file in sorted((PATH / array / "c").rglob("*")) if file.is_file())
    content = np.fromfile(shard, np.uint8)
    content[part] = 0
    content.tofile(shard)
    store = Corpus("ragtruth", "two").store
    with pytest.raises(LemonError, match=f"{PATH} is damaged"):
        store.read(store.probes()[0], array)


def test_a_source_larger_than_a_shard_keeps_its_neighbours_whole(here, monkeypatch):
    before = Corpus("ragtruth", "two").store
    expected = {name: before.read(name, "heads") for name in before.entries}
    monkeypatch.setattr(writing, "CHUNK", 8)
    monkeypatch.setattr(writing, "SHARD", 24)
    extract.run(Settings.load(), "ragtruth", "two")
    after = Corpus("ragtruth", "two").store
    assert all(np.array_equal(after.read(name, "heads"), expected[name]) for name in expected)


def test_what_does_not_fit_is_skipped_and_counted(here):
    path = layout.responses("ragtruth", "two")
    first, second, *rest = read_responses(path)
    write_rows([first._replace(text=""), second._replace(text="7" * 1020), *rest], path)
    for stage in (extract, align):
        stage.run(Settings.load(), "ragtruth", "two")
    assert Corpus("ragtruth", "two").labels.filter(status="skipped")["id"].to_list() == [
        first.id,
        second.id,
    ]


def test_extraction_refuses_to_start_without_room(here, monkeypatch):
    usage = shutil.disk_usage(Path())
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage._replace(free=1000))
    with pytest.raises(LemonError, match=r"Not enough disk.* need up to \d\.\d MB"):
        extract.run(Settings.load(), "ragtruth", "two")
