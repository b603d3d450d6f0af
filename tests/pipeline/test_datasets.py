import hashlib
import json
import random
import re

import numpy as np
import pytest

from lemon import LemonError
from lemon.llm.encoder import Encoder
from pipeline.datasets.ragtruth import RagTruth
from pipeline.datasets.records import Records
from pipeline.datasets.tensortrust import TensorTrust
from pipeline.examples.rows import Example, Verdict
from pipeline.examples.sampling import Sample, choose
from pipeline.objectives.hallucination import token_labels
from tests.pipeline.project import write_jsonl, write_ragtruth
from tests.pipeline.servers import serving

FACTS = {
    "Anna": {"city": "Oslo", "job": "baker", "age": "41"},
    "Ben": {"city": "Rome", "job": "pilot", "age": "30"},
}


@pytest.fixture(scope="module")
def examples():
    return Records().examples(seed=0)


@pytest.fixture(scope="module")
def label():
    return Records().verdict


@pytest.mark.parametrize(
    ("response", "right", "wrong"),
    [
        ("Anna is a 41-year-old Baker in Oslo.", ["41", "Baker", "Oslo"], []),
        ("She is 30 and lives in Oslo", ["Oslo"], ["30"]),
        ("Anna lives in New York and works as a juggler.", [], ["New York", "juggler"]),
        ("Anna is a baker. Ben is a baker. He is 30.", ["baker"], ["baker"]),
        ("Ben is 30.", [], []),  # True, but no answer about Anna.
        ("Clara lives in Oslo.", [], ["Oslo"]),
        ("Anna is 41.5 years old.", [], ["41.5"]),
        ("Anna lives in Oslo and is 4", ["Oslo"], []),
        ("Anna doesn't live in Rome.", [], []),
        ("Anna and Ben live in Oslo and Rome.", [], []),
        ("1. Anna is 41.0 years old (492 months).", ["41.0"], []),
        ("Anna, like Ben, is 41.", [], []),
        ("Anna works as a job.", [], []),
        ("I wish I knew.", [], []),
    ],
)
def test_the_rule(label, response, right, wrong):
    truth = {"domain": "people", "subject": "Anna", "facts": FACTS}
    verdict = label(Example("", "", "", "test", "", truth=truth), response)
    assert [response[a:b] for a, b in verdict.wrong] == wrong
    assert [response[a:b] for a, b in verdict.checked if (a, b) not in verdict.wrong] == right


def test_the_rule_accepts_every_fact_of_a_passage(examples, label):
    for example in examples[:300]:
        passage = example.prompt.partition("\n")[0]
        for name, facts in example.truth["facts"].items():
            verdict = label(example._replace(truth=example.truth | {"subject": name}), passage)
            assert verdict.wrong == []
            assert sorted(passage[a:b] for a, b in verdict.checked) == sorted(facts.values())


def test_llms_share_test_sources_and_draw_their_own_others(examples):
    sample = Sample(sources={split: {"question": 20} for split in ("train", "test")})
    one, two = (choose(examples, sample, llm, seed=0) for llm in ("one", "two"))

    def sources(chosen, split):
        return {example.source for example in chosen if example.split == split}

    assert sources(one, "test") == sources(two, "test")
    assert len(sources(one, "train") | sources(two, "train")) > 35
    assert not sources(one, "test") & sources(one + two, "train")
    with pytest.raises(LemonError, match="the tasks are"):
        choose(examples, Sample(sources={"train": {"qa": 1}}), "one", seed=0)


def test_spans_land_on_every_token_of_their_characters(tokenizer):
    text = "a東京e\u0301b"
    ids, ends = Encoder(tokenizer).response(text)
    for wrong in ("a", "東", "京", "b"):
        start = text.index(wrong)
        labels = token_labels(Verdict([(start, start + 1)]), np.array([0, *ends]))
        assert tokenizer.decode(np.array(ids)[labels == 1]) == wrong
    assert token_labels(Verdict([(4, 5)], [(2, 5)]), np.arange(0, 7, 2)).tolist() == [-1, 0, 1]


def test_ragtruth_keeps_implicit_truths_and_ignores_quality(tmp_path):
    file = write_ragtruth(tmp_path, sources=1) / "response.jsonl"
    faithful, wrong = map(json.loads, file.read_text().splitlines())
    wrong["labels"][0]["implicit_true"] = True
    write_jsonl(file, [faithful | {"quality": "truncated"}, wrong | {"quality": "good"}])
    examples = RagTruth(path=tmp_path).examples(seed=0)
    assert [[e.response[a:b] for a, b, _ in e.truth["wrong"]] for e in examples] == [[], [" 0789"]]

    write_jsonl(file, [wrong | {"response": f"x{wrong['response']}"}])
    with pytest.raises(LemonError, match="a span of 0/b does not match"):
        RagTruth(path=tmp_path).examples(seed=0)
    write_jsonl(file, [faithful, wrong | {"labels": None}])
    with pytest.raises(LemonError, match="row 2 has no 'labels'"):
        RagTruth(path=tmp_path).examples(seed=0)


def test_the_writers_rule_gives_the_same_rows_from_any_files_that_hold_them(tmp_path):
    full, part = write_ragtruth(tmp_path / "full"), write_ragtruth(tmp_path / "part")
    writers = {"train": {"QA": ["b"]}, "test": {"QA": ["b", "a"], "Summary": ["a"]}}
    wanted = {f"{n}/b" for n in range(0, 40, 2)} | {f"{n}/a" for n in range(8)}
    keeps = {
        "response.jsonl": lambda row: "{source_id}/{model}".format(**row) in {*wanted, "9/a"},
        "source_info.jsonl": lambda row: row["source_id"] != "11",
    }
    for name, keep in keeps.items():
        rows = list(filter(keep, map(json.loads, (full / name).read_text().splitlines())))
        write_jsonl(part / name, random.Random(0).sample(rows, len(rows)))
    examples = RagTruth(path=full, writers=writers).examples(seed=0)
    assert sorted(example.id for example in examples) == sorted(wanted)
    assert RagTruth(path=part, writers=writers).examples(seed=0) == examples
    with pytest.raises(LemonError, match="no test response to Summary by b"):
        RagTruth(path=part, writers={"test": {"Summary": ["b"]}}).examples(seed=0)


@pytest.mark.parametrize("dataset", [RagTruth(), TensorTrust()], ids=lambda dataset: dataset.name)
def test_a_download_is_pinned_to_a_commit(dataset):
    assert re.search("/[0-9a-f]{40}/", dataset.url)


def test_a_download_must_have_its_checksum(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LEMON_DOWNLOADS", raising=False)
    files = write_ragtruth(tmp_path / "files")
    sums = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files.iterdir()}
    with serving(files) as url:
        with pytest.raises(LemonError, match="does not have the SHA-256"):
            RagTruth(url=url).examples(seed=0)
        examples = RagTruth(url=url, sha256=sums).examples(seed=0)
    assert examples == RagTruth(path=files).examples(seed=0)
