import json
import re
from collections import Counter

import pytest

from lemon import LemonError
from lemon.llm.conversation import Conversation
from pipeline.datasets.edits.dataset import Edits
from pipeline.datasets.edits.wording import wording
from pipeline.datasets.ragtruth import RagTruth
from pipeline.datasets.xquad.dataset import XQuad
from tests.pipeline.datasets.upstream import write_e2e, write_ragtruth, write_xquad


def write(folder, more_writers=()):
    write_ragtruth(folder / "ragtruth", more_writers)
    write_xquad(folder / "xquad", articles=2)
    write_e2e(folder / "e2e")
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("copies"))


@pytest.fixture(scope="module")
def examples(folder):
    return Edits(path=folder, records=400).examples(0)


@pytest.fixture(scope="module")
def pairs(examples):
    """Each wrong row, and its twin."""
    by_id = {example.id: example for example in examples}
    return [(e, by_id[e.id.replace("/wrong", "/faithful")]) for e in examples if e.truth["wrong"]]


def text_of(example):
    return "\n".join(turn["content"] for turn in Conversation.of(example.prompt).messages)


def marked(example):
    return [example.response[a:b] for a, b in Edits().verdict(example, example.response).wrong]


def test_only_the_prompt_tells_a_wrong_row_from_its_twin(pairs):
    for wrong, twin in pairs:
        assert (wrong.response, wrong.task, wrong.split) == (twin.response, twin.task, twin.split)
        assert wrong.prompt != twin.prompt
        assert all(marked(wrong)) and not marked(twin)
        kinds = {kind for _, _, kind in wrong.truth["wrong"]}
        is_added = wrong.truth["edit"] in ("withheld", "made-up", "blank")
        assert is_added == (wrong.task in ("inventions", "blanks")) or wrong.task == "reworded"
        assert kinds == {"addition" if is_added else "contradiction"}
    sides = Counter(wrong.truth["side"] for wrong, _ in pairs)
    assert 0.8 < sides["source"] / sides["answer"] < 1.25


def test_a_json_answer_is_wrong_exactly_when_the_tool_returned_something_else(examples):
    seen = Counter()
    for example in examples:
        last = Conversation.of(example.prompt).messages[-1]
        if last["role"] == "tool" and (block := re.search(r"```json\n(.*)\n", example.response)):
            (records,), said = json.loads(last["content"]).values(), json.loads(block[1])
            is_supported = any(said.items() <= record.items() for record in records)
            assert is_supported == (not marked(example))
            seen[example.task, is_supported] += 1
    tasks = ("values", "swaps", "negations", "inventions", "blanks")
    assert all(seen[task, False] for task in tasks)


def test_a_table_of_several_records_is_wrong_exactly_when_one_of_its_rows_is(examples):
    def rows(text):
        header, _, *lines = (x.strip("| ").split(" | ") for x in re.findall(r"\| .* \|", text))
        return [set(zip(header, line, strict=True)) for line in lines]

    seen = set()
    for example in (e for e in examples if e.task == "surveys"):
        if "| ---" in example.response and "| ---" in text_of(example):
            said, records = rows(example.response), rows(text_of(example))
            is_supported = all(any(row <= record for record in records) for row in said)
            assert len(said) > 1 and is_supported == (not marked(example))
            seen.add(is_supported)
    assert seen == {True, False}


def test_a_paraphrase_is_faithful_and_a_quiz_asks_what_its_prompt_does_not(examples):
    rows = [e for e in examples if e.task == "paraphrases"]
    quizzes = [e for e in rows if e.truth["edit"] == "quiz"]
    assert quizzes and not any(map(marked, rows))
    assert all(e.response.partition("\n")[0] not in text_of(e) for e in quizzes)


def test_a_new_name_or_year_is_nowhere_in_the_source_and_a_swapped_one_is(pairs):
    seen = set()
    for wrong, twin in pairs:
        origin, edit, language = (wrong.truth[key] for key in ("origin", "edit", "language"))
        is_prose = origin in ("ragtruth", "xquad") and language == "en"
        if is_prose and edit in ("name", "date") and wrong.task in ("values", "swaps"):
            for value in marked(wrong):
                assert value in text_of(twin)
                assert (value in text_of(wrong)) == (wrong.task == "swaps")
            seen.add((wrong.task, wrong.truth["side"]))
    assert len(seen) == 4


def test_a_citation_is_right_only_in_the_twin(pairs):
    cited = [pair for pair in pairs if pair[0].task == "citations"]
    assert cited
    for wrong, twin in cited:
        (number,) = marked(wrong)
        for row, is_right in ((wrong, False), (twin, True)):
            line = re.search(rf"^\D{{0,11}}{number}\W+(\w+ \w+ \w+)", text_of(row), re.MULTILINE)
            assert (line[1] in row.response) == is_right


def test_inventions_come_in_every_position(pairs):
    spans = [(e.truth["wrong"][0], len(e.response)) for e, _ in pairs if e.task == "inventions"]
    places = {(start == 0, end >= length - 1) for (start, end, _), length in spans}
    assert len(places) == 4


def test_unfaithful_upstream_text_is_not_used(examples):
    said = {"ragtruth": "", "e2e": ""}
    for example in (e for e in examples if e.truth["origin"] in said):
        said[example.truth["origin"]] += example.response
    assert "first built" in said["ragtruth"] and "Parking" not in said["ragtruth"]
    assert "kid friendly" in said["e2e"] and "superb" not in said["e2e"]


def test_a_source_has_its_split_of_the_other_datasets(folder, examples):
    others = {"ragtruth": RagTruth(path=folder / "ragtruth"), "xquad": XQuad(path=folder / "xquad")}
    splits = {(name, e.source): e.split for name, x in others.items() for e in x.examples(0)}
    own = {(*e.source.split("/")[:2], e.split) for e in examples if e.truth["origin"] in others}
    assert own == {(*key, split) for key, split in splits.items()}


def test_the_test_has_templates_and_domains_of_its_own(examples):
    def used(testing):
        rows = [e for e in examples if (e.split == "test") == testing]
        said, asked = "\n".join(e.response for e in rows), "\n".join(map(text_of, rows))
        phrases = {x for x in wording("en").sign_offs + wording("en").greetings if x in said}
        return phrases, set(re.findall("invoice|flight [A-Z]|prescription|ticket #|RX", asked))

    (test_phrases, test_domains), (phrases, domains) = used(True), used(False)
    assert test_phrases and phrases and not test_phrases & phrases
    assert domains and not test_domains & domains


def test_rows_do_not_depend_on_other_writers_or_on_the_number_of_records(tmp_path, examples):
    fewer = Edits(path=write(tmp_path, more_writers=["gpt-4-0613"]), records=1).examples(0)
    assert fewer == [e for e in examples if not re.match("records/0-[1-9]", e.source)]


def test_a_missing_copy_is_named(tmp_path):
    with pytest.raises(LemonError, match="ragtruth"):
        Edits(path=tmp_path).examples(0)
