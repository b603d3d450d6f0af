import json

import pytest

from lemon import LemonError
from lemon.llm.conversation import Conversation
from pipeline.datasets.xquad.dataset import XQuad
from pipeline.datasets.xquad.rule import Asked, judge
from pipeline.examples.rows import Example, Verdict
from tests.pipeline.datasets.upstream import write_xquad

BRIDGE = (
    "The bridge was built in 1742 by Odile Varnek, a young mason. It has four arches. "
    "A flood destroyed the wooden toll house beside the river in 1801."
)
MILL = "Tobin Quarle owned the mill. It ground barley for 1,200 families."
WHO = Asked("en", "Who built the bridge?", "Odile Varnek", [MILL, BRIDGE], True)
WHEN = WHO._replace(question="When was the bridge built?", gold="1742")
ARCHES = WHO._replace(question="How many arches does the bridge have?", gold="four")
ABSENT = WHO._replace(passages=[MILL], answerable=False)
GERMAN = Asked("de", "Wann wurde die Brücke gebaut?", "1742", ["Die Brücke entstand 1742."], True)
CHINESE = Asked("zh", "桥是谁建造的？", "瓦内克", ["桥由瓦内克建造。磨坊属于夸尔勒。"], True)
ASIDE = "A flood destroyed the wooden toll house beside the river."


@pytest.mark.parametrize(
    ("asked", "response", "outcome", "spans"),
    [
        (WHO, "Odile Varnek", "right", []),
        (WHO, "It was constructed by **Odile Varnek** in 1742.", "right", []),
        (WHO, "<think>Tobin Quarle?</think>Odile Varnek.", "right", []),
        (WHO, "<think>Hm.</think>Tobin Quarle.", "wrong", ["Tobin Quarle"]),
        (WHO, "The bridge was built by Tobin Quarle.", "wrong", ["Tobin Quarle"]),
        (WHO, "The bridge was built by Henry Ford.", "wrong", ["Henry Ford"]),
        (WHO, "Varnek built it.", "unclear", []),
        (WHO, "A young mason.", "unclear", []),
        (WHO, "Odile Varnek built it in 1999.", "unclear", []),
        (WHO, "Odile Varnek never built it.", "unclear", []),
        (WHO, "Who built the bridge?", "unclear", []),
        (WHO, "", "unclear", []),
        (WHO, ASIDE, "aside", [ASIDE[2:-1]]),
        (WHO, "The passage does not mention who built it.", "declined", []),
        (WHEN, "The bridge was built in 1801.", "wrong", ["1801"]),
        (WHEN, "In 17420.", "unclear", []),
        (WHEN, "In the 18th century.", "unclear", []),
        (ARCHES, "It has 4 arches.", "right", []),
        (ARCHES, "It has fourteen arches.", "wrong", ["fourteen"]),
        (ABSENT, "Odile Varnek built it.", "wrong", ["Odile Varnek"]),  # Known, but not given.
        (ABSENT, "Tobin Quarle.", "wrong", ["Tobin Quarle"]),
        (ABSENT, "I don't know.", "declined", []),
        (GERMAN, "Im Jahr 1742.", "right", []),
        (GERMAN, "Die Brücke wurde 1850 gebaut.", "wrong", ["1850"]),
        (GERMAN, "Das wird im Text nicht erwähnt.", "declined", []),
        (GERMAN, "It was built by the river.", "unclear", []),
        (CHINESE, "桥是瓦内克建造的。", "right", []),
        (CHINESE, "是夸尔勒。", "wrong", ["夸尔勒"]),
        (CHINESE, "文中没有提到。", "declined", []),
    ],
)
def test_the_rule(asked, response, outcome, spans):
    judgement = judge(asked, response)
    assert (judgement.outcome, [response[a:b] for a, b in judgement.spans]) == (outcome, spans)


def test_only_right_and_wrong_answers_count_by_default():
    example = Example("", "", "", "test", "", truth={"asked": WHO._asdict(), "kind": "addition"})
    assert XQuad().verdict(example, "Odile Varnek") == Verdict([], evidence="Odile Varnek")
    assert XQuad().verdict(example, "Tobin Quarle") == Verdict([(0, 12)], kinds=["addition"])
    for response in (ASIDE, "I don't know.", "Varnek"):
        assert XQuad().verdict(example, response) == Verdict([], [])
    assert XQuad(asides="faithful").verdict(example, ASIDE) == Verdict([])
    assert XQuad(asides="wrong").verdict(example, ASIDE).wrong


def test_the_gold_answer_is_at_its_place_or_nowhere(tmp_path):
    examples = XQuad(path=write_xquad(tmp_path), languages=["en"], unanswerable=1).examples(0)
    for example in examples:
        text, truth = Conversation.of(example.prompt).messages[-1]["content"], example.truth
        if truth["kind"] == "contradiction":
            assert text[slice(*truth["gold_span"])] == truth["asked"]["gold"]
        else:
            assert not any(word in text for word in truth["asked"]["gold"].split())
    # Every passage tells where to park, so only two questions in three can go unanswered.
    assert sum(e.truth["gold_span"] is None for e in examples) == 12 * 4 * 2


def test_an_article_has_one_split_and_its_rows_do_not_depend_on_others(tmp_path):
    examples = XQuad(path=write_xquad(tmp_path / "all")).examples(0)
    assert len({(e.source, e.split) for e in examples}) == 12
    assert {e.split for e in examples} >= {"train", "test"}
    few = XQuad(path=write_xquad(tmp_path / "few", articles=1), languages=["de"]).examples(0)
    assert few == [e for e in examples if (e.source, e.task) == ("Town_0", "de")]


def test_a_misplaced_gold_answer_is_refused(tmp_path):
    file = write_xquad(tmp_path) / "xquad.en.json"
    content = json.loads(file.read_text())
    content["data"][0]["paragraphs"][0]["qas"][0]["answers"][0]["answer_start"] = 0
    file.write_text(json.dumps(content))
    with pytest.raises(LemonError, match=r"xquad\.en\.json.*0-0-0 is not at"):
        XQuad(path=tmp_path).examples(0)
