"""Work is kept across failures, samples and datasets, and stale work is never used."""

import ast
import errno
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import yaml

from lemon import LemonError
from pipeline.config import code, layout
from pipeline.config.contents import Contents
from pipeline.config.settings import Settings
from pipeline.examples.rows import read_responses, write_rows
from pipeline.inference import decoding, extraction, planning
from pipeline.methods.training.module import MonitorModule
from pipeline.stages import extract, generate, prepare, train
from pipeline.storage.graph_cache import GraphCache
from pipeline.storage.store import Store
from tests import tiny
from tests.pipeline.project import append, configure, contents, use_records

GRAPHS, RESPONSES = layout.graphs("ragtruth", "two"), layout.responses("ragtruth", "two")


class Calls:
    """Notes the calls of a function, and fails after the call numbered `fail_at`."""

    def __init__(self, monkeypatch, owner, name):
        self.seen, self.fail_at, original = [], None, getattr(owner, name)

        def counted(*arguments):
            result = original(*arguments)
            self.seen.append(arguments)
            if len(self.seen) == self.fail_at:
                raise OSError(errno.ENOSPC, "No space left on device")
            return result

        monkeypatch.setattr(owner, name, counted)

    def during(self, action, fail_at=None):
        self.seen, self.fail_at = [], fail_at
        if fail_at:
            with pytest.raises(OSError, match="No space"):
                action()
        else:
            action()
        return len(self.seen)

    def rows(self, action):
        """How many rows or requests the LLM was given."""
        self.during(action)
        return sum(len(arguments[1]) for arguments in self.seen)


def assert_resumes(calls, action, folder):
    shutil.rmtree(layout.CACHE)
    total = calls.during(action)
    unbroken = contents(folder)
    shutil.rmtree(layout.CACHE, ignore_errors=True)
    calls.during(action, fail_at=3)
    assert calls.during(action) == total - 2
    assert contents(folder) == unbroken
    assert not any(path.is_file() for path in layout.WORK.rglob("*"))
    return total


def generate_records():
    prepare.run(Settings.load(), "records")
    generate.run(Settings.load(), "records", "two")
    return read_responses(layout.responses("records", "two"))


def extract_two():
    extract.run(Settings.load(), "ragtruth", "two")


def graphs(path=GRAPHS):
    store = Store(path)
    return {name: store.read(name, "heads") for name in store.places}


def assert_same_graphs(actual, expected):
    assert list(actual) == list(expected)
    for name, heads in expected.items():
        np.testing.assert_allclose(actual[name], heads, atol=1e-3)


@pytest.fixture
def fills(monkeypatch):
    monkeypatch.setattr(planning, "JOB_TOKENS", 512)
    return Calls(monkeypatch, extraction, "fill")


def test_generation_resumes(here, monkeypatch):
    use_records(here)
    calls = Calls(monkeypatch, decoding, "decode")
    total = assert_resumes(calls, generate_records, "data/responses/records")
    configure(here, seed=1)
    assert calls.during(generate_records) == total


def test_a_larger_sample_generates_only_the_new_answers(here, monkeypatch):
    calls = Calls(monkeypatch, decoding, "decode")
    use_records(here, sources=3)
    few = generate_records()
    use_records(here, sources=5)
    added, reused = calls.rows(generate_records), generate_records()
    assert 0 < added == len(reused) - len(few)

    for file in layout.CACHE.glob("answers/**/*.json"):
        file.write_bytes(file.read_bytes().replace(b"[", b"[7, "))
    assert calls.rows(generate_records) == len(reused)
    assert generate_records() == reused


def test_extraction_resumes(here, fills):
    assert_resumes(fills, extract_two, GRAPHS)


def test_a_larger_sample_extracts_only_the_new_graphs_and_keeps_one_copy(here, fills):
    expected, responses = graphs(), read_responses(RESPONSES)
    shutil.rmtree(layout.CACHE)
    write_rows(responses[::3], RESPONSES)
    assert fills.rows(extract_two) == len(few := graphs())
    write_rows(responses, RESPONSES)
    assert fills.rows(extract_two) == len(expected) - len(few)
    assert_same_graphs(graphs(), expected)

    [kept] = layout.CACHE.rglob("*.zarr")
    assert all((kept / name).samefile(GRAPHS / name) for name in contents(GRAPHS))
    before = contents(GRAPHS)
    assert fills.rows(extract_two) == 0
    assert contents(GRAPHS) == before


def test_graphs_are_found_by_their_content(here, fills):
    expected, (first, second, *rest) = graphs(), read_responses(RESPONSES)
    changed = [first._replace(prompt=f"Now {first.prompt}"), second._replace(text="Oslo")]
    renamed = [response._replace(id=f"other {response.id}") for response in rest]
    write_rows(changed + renamed + [rest[0]], RESPONSES)
    assert fills.rows(extract_two) == 2
    found = graphs()
    assert all(np.array_equal(found[f"other {r.id}"], expected[r.id]) for r in rest)
    assert np.array_equal(found[rest[0].id], expected[rest[0].id])


def test_other_weights_or_another_precision_reuse_nothing(here, fills):
    file, total = Settings.load().llm_file("two"), len(graphs())
    entry = yaml.safe_load(file.read_text())
    file.write_text(yaml.safe_dump(entry | {"billions": 5}))
    assert (fills.rows(extract_two), Store(GRAPHS).precision) == (0, "float32")
    file.write_text(yaml.safe_dump(entry | {"dtype": {"cpu": "bfloat16", "cuda": "bfloat16"}}))
    assert (fills.rows(extract_two), Store(GRAPHS).precision) == (total, "bfloat16")
    file.write_text(yaml.safe_dump(entry))
    tiny.save(here / "weights/two", seed=7)
    assert fills.rows(extract_two) == total


def test_hidden_states_and_edges_are_extracted_only_for_a_method_that_reads_them(here, fills):
    shutil.rmtree(layout.CACHE)
    bare, full = (Contents(nodes="response", hidden=x, edges=x) for x in (False, True))
    bare.write("ragtruth")
    total = fills.rows(extract_two)
    assert set(Store(GRAPHS).folders) == {"heads", "focus", "tokens", "ends"}
    with pytest.raises(LemonError, match="extracted without `hidden`"):
        Store(GRAPHS).read("#probe-0", "hidden")
    full.write("ragtruth")
    assert fills.rows(extract_two) == total
    assert {"hidden", "edge_lag"} < set(Store(GRAPHS).folders)
    for wanted in (bare, full):
        wanted.write("ragtruth")
        assert fills.rows(extract_two) == 0


@pytest.mark.parametrize("damage", [lambda data: bytes(len(data)), lambda data: data[:-1]])
def test_damaged_graphs_in_the_cache_are_extracted_again(here, damage):
    expected = graphs()
    [shard] = layout.CACHE.glob("graphs/two/*/*.zarr/heads/c/0/0/0/0")
    shard.write_bytes(damage(shard.read_bytes()))
    extract_two()
    assert_same_graphs(graphs(), expected)
    assert len(list(layout.CACHE.glob("graphs/two/*/*.zarr"))) == 1


@pytest.mark.parametrize("step", ["add", "_remove"])
def test_a_stop_while_the_cache_changes_loses_no_graph(here, fills, monkeypatch, step):
    expected, calls = graphs(), Calls(monkeypatch, GraphCache, step)
    shutil.rmtree(layout.CACHE)
    calls.during(extract_two, fail_at=2)
    done = sum(len(arguments[1]) for arguments in fills.seen)
    calls.fail_at = None
    assert fills.rows(extract_two) == len(expected) - done
    assert_same_graphs(graphs(), expected)


def test_stages_that_share_the_cache_may_run_side_by_side(here, fills, monkeypatch):
    expected, responses, settings = graphs(), read_responses(RESPONSES), Settings.load()
    shutil.rmtree(layout.CACHE)
    parts = {"first": responses[:50], "second": responses[30:], "all": responses}
    for name, part in parts.items():
        write_rows(part, layout.responses(name, "two"))
    llm, same = settings.llm("two").load("cpu"), Contents.read("ragtruth")
    monkeypatch.setattr(type(settings.llm("two")), "load", lambda *_: llm)  # Not thread-safe.
    monkeypatch.setattr(Contents, "read", lambda _: same.model_copy(update={"hidden": False}))
    with ThreadPoolExecutor(len(parts)) as threads:
        list(threads.map(lambda name: extract.run(settings, name, "two"), parts))
    for name, part in parts.items():
        found = graphs(layout.graphs(name, "two"))
        assert set(found) > {response.id for response in part}
        assert_same_graphs(found, {key: expected[key] for key in found})
    assert fills.rows(extract_two) == 0


@pytest.mark.parametrize(
    ("file", "addition", "extracts"),
    [
        ("lemon/attention/batching.py", '# A comment.\n"""A docstring."""\n', False),
        ("lemon/cli/app.py", "X = 1\n", False),
        ("lemon/nn/network.py", "X = 1\n", False),
        ("pipeline/reporting/figures.py", "X = 1\n", False),
        ("pipeline/methods/training/module.py", "X = 1\n", False),
        ("lemon/attention/builder.py", "MIN_EDGE_WEIGHT = 0.1\n", True),
    ],
)
def test_only_a_change_to_extractions_code_extracts_again(
    here, fills, code_copy, file, addition, extracts
):
    append(code_copy / file, addition)
    assert bool(fills.rows(extract_two)) == extracts


@pytest.mark.parametrize("key", [extraction.CODE, decoding.CODE])
def test_a_cache_is_keyed_on_all_the_code_that_fills_it(key):
    # These only refuse, pad, name or store what the key already covers.
    no_effect = ["lemon/errors.py", "lemon/llm/context.py", "lemon/llm/encoder.py"]
    no_effect += ["pipeline/config", "pipeline/storage", "pipeline/inference/planning.py"]
    no_effect += [
        "lemon/attention/features.py",
        "lemon/signature/cache.py",
        "lemon/verification.py",
    ]
    for path in (code.ROOT / name for name in key):
        for file in path.rglob("*.py") if path.is_dir() else [path]:
            for node in ast.walk(ast.parse(file.read_text())):
                module = node.module if isinstance(node, ast.ImportFrom) else ""
                if module.startswith(("lemon", "pipeline")):
                    used = Path(module.replace(".", "/") + ".py")
                    assert any(map(used.is_relative_to, [*key, *no_effect])), (file, used)


def test_training(here, monkeypatch):
    calls = Calls(monkeypatch, MonitorModule, "on_validation_end")

    def action():
        train.run(Settings.load(), "ragtruth", "one", "lemon")

    total = assert_resumes(calls, action, layout.monitor("ragtruth", "one", "lemon"))
    calls.during(action, fail_at=3)
    layout.labels_digest("ragtruth", "two").write_text("other labels")
    assert calls.during(action) == total
