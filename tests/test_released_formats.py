"""Files that earlier releases wrote, with the scores that they gave."""

from pathlib import Path

import numpy as np
import pytest
import torch

from lemon import LemonError, Monitor
from lemon.attention.features import Features
from lemon.nn.config import NetworkConfig
from lemon.trained import build_network
from pipeline.corpus.items import Item
from pipeline.corpus.reader import GraphReader, replayed
from pipeline.storage.store import Origin, Store

RELEASED = Path(__file__).parent / "released"


def test_version_1_of_a_monitor_and_a_store():
    store, reader = Store(RELEASED / "store-1.zarr", Origin("llm", "digest")), GraphReader()
    monitor, item = Monitor.load(RELEASED / "monitor-1"), Item(store, "a", "", "", np.empty(0))
    scores = reader.scorer(monitor, store).scores(reader.graph(item))[0].tolist()
    assert scores == pytest.approx([0.00430977, 0.00436608, 0.00470159, 0.00401620], rel=1e-4)
    assert (round(monitor.threshold, 3), item.read("ends").tolist()) == (0.404, [2, 3, 7, 9])
    with pytest.raises(LemonError, match="extracted without probes"):
        reader.signature(store)


def test_version_2_of_a_monitor_and_a_store():
    store, reader = Store(RELEASED / "store-2.zarr", Origin("llm", "digest")), GraphReader()
    monitor, item = Monitor.load(RELEASED / "monitor-2"), Item(store, "a", "", "", np.empty(0))
    scores = reader.scorer(monitor, store).scores(reader.graph(item))[0].tolist()
    assert scores == pytest.approx(
        [0.4866252839565277, 0.5104030966758728, 0.48102331161499023], rel=1e-4
    )
    assert (monitor.objective, item.read("hidden").tolist()) == ("hallucination", [[1.5, 1.5]] * 3)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("monitor-3", [0.2982449, 0.3622456, 0.3702541, 0.3661326, 0.3480000, 0.3071204]),
        ("monitor-1", [0.0074116, 0.0102043, 0.0113722, 0.0126327, 0.0139223, 0.0134930]),
    ],
)
def test_the_store_and_the_monitor_of_517039e(name, expected, tmp_path):
    """The store came from that commit's extraction. Saving a monitor again changes no score."""
    store, reader = Store(RELEASED / "store-517039e.zarr", Origin("llm", "digest")), GraphReader()
    graph = reader.graph(Item(store, "a", "", "", np.empty(0)))
    Monitor.load(RELEASED / name).save(tmp_path)
    for monitor in map(Monitor.load, (RELEASED / name, tmp_path)):
        scores = reader.scorer(monitor, store).scores(graph)[0].tolist()
        assert scores == pytest.approx(expected, rel=1e-4)


def test_version_3_of_a_monitor_keeps_its_settings():
    monitor = Monitor.load(RELEASED / "monitor-3")
    assert (monitor.objective, monitor.max_layers) == ("jailbreak", 4)
    assert monitor.threshold == 0.3378529530955133


def test_version_4_of_a_monitor_and_version_3_of_a_store():
    store, reader = Store(RELEASED / "store-3.zarr", Origin("llm", "digest")), GraphReader()
    graph = reader.graph(Item(store, "a", "", "", np.empty(0)))
    scores = reader.scorer(Monitor.load(RELEASED / "monitor-4"), store).scores(graph)[0].tolist()
    assert scores == pytest.approx(
        [0.5456663, 0.6976653, 0.7349983, 0.8393048, 0.8832263, 0.8981826], rel=1e-4
    )
    with pytest.raises(LemonError, match="extracted without its texts"):
        assert store.texts


@pytest.mark.parametrize(
    ("name", "of_tokens", "of_claims"),
    [
        ("monitor-5", [0.5991393, 0.5634959, 0.5860420, 0.5873235], [0.3954021, 0.1261133]),
        ("monitor-6", [0.4354948, 0.4782576, 0.4531282, 0.4567915], [0.3341226, 0.1351875]),
    ],
)
def test_monitors_with_claims_and_version_4_of_a_store(name, of_tokens, of_claims):
    store, reader = Store(RELEASED / "store-4.zarr", Origin("llm", "digest")), GraphReader()
    scorer = reader.scorer(Monitor.load(RELEASED / name), store)
    item = Item(store, "a", "", "", np.empty(0))
    tokens, review = replayed(item, reader.graph(item)).reviewed(scorer)
    assert tokens[:4] == pytest.approx(of_tokens, rel=1e-4)
    assert [x.score for x in review.claims] == pytest.approx(of_claims, rel=1e-4)
    assert review.claims[0].evidence == "name: Anna, age: 31"


def test_a_guard_of_version_7_and_version_5_of_a_store():
    store = Store(RELEASED / "store-5.zarr", Origin("llm", "digest"))
    item, signature = Item(store, "a", "", "", np.empty(0)), torch.linspace(0.2, 1, 3 * 4 * 9 * 8)
    network = Monitor.load(RELEASED / "monitor-7").network.bind(signature.view(1, 3, 4, 9, 8))
    logits = network(GraphReader().graph(item))[0, -2:].flatten().tolist()
    assert logits == pytest.approx([0.72893, -0.03154, -0.14182, -0.03154], abs=1e-4)
    assert store.texts["a"].response == "Anna lives in Oslo"
    assert item.read("ends").tolist() == [4, 10, 13, 16, 18, 19]


def test_an_old_store_is_refused_a_feature_that_it_lacks():
    store = Store(RELEASED / "store-517039e.zarr")
    config = NetworkConfig(features=Features(tokens=("log_prob", "margin")))
    refusal = r"'margin' is needed, but .*store-517039e\.zarr only has log_prob"
    with pytest.raises(LemonError, match=refusal):
        GraphReader().scorer(Monitor(build_network(config)), store)
    with pytest.raises(LemonError, match=refusal):
        GraphReader(network=config).graph(Item(store, "a", "", "", np.empty(0)))
