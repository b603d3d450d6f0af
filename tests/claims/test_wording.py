import numpy as np
import pytest

from lemon.claims.worded import Worded
from lemon.claims.wording import WORDING, Vocabulary
from lemon.claims.words import key, words_of

PASSAGES = [
    "order: A-17, carrier: DHL, paid: false",
    "order: B-42, carrier: UPS, paid: true",
    "Who carries order B-42?",
]


def described(*claims, passages=PASSAGES):
    """The features of each word of the last claim, by name."""
    vocabulary = Vocabulary(passages)
    *_, rows = (vocabulary.describe(claim.split()) for claim in claims)
    return {
        w: dict(zip(WORDING, row, strict=True))
        for w, row in zip(claims[-1].split(), rows, strict=True)
    }


@pytest.mark.parametrize(
    "same",
    [
        ("1,200", "1200", "1.200"),
        ("Three", "3", "03", "March"),
        ("4,50", "4.50"),
        ("8:00", "8"),
        ("2.50", "2.5"),
    ],
)
def test_spellings_of_one_value(same):
    assert len(set(map(key, same))) == 1


@pytest.mark.parametrize(
    "two",
    [("3.4", "34"), ("10", "100"), ("8:30", "8"), ("1,200", "12"), ("-5", "5"), ("0.125", "125")],
)
def test_different_values(two):
    assert key(two[0]) != key(two[1])


def test_a_word_is_given_only_if_a_passage_other_than_the_question_has_it():
    words = described("UPS or FedEx carries 42")
    assert [word for word in words if words[word]["given"]] == ["UPS", "42"]
    assert [word for word in words if words[word]["asked"]] == ["carries", "42"]


def test_a_value_from_another_record_is_behind_its_rival():
    for earlier in ([], ["About 42"]):
        right, wrong = (described(*earlier, f"The carrier is {x}")[x] for x in ("UPS", "DHL"))
        assert wrong["after_rival"] > right["after_rival"] == 0
        assert wrong["within"] < right["within"]


def test_a_denial_is_seen_at_the_place_that_fits_the_claim():
    paid = [described(f"{order} is paid", passages=PASSAGES[:2])["paid"] for order in (17, 42)]
    assert [word["denied_after"] for word in paid] == [1, 0]


@pytest.mark.parametrize(
    "prompt", ['{"name": "Bob", "age": 31} How old is Bob?', "Bob is 31. how old is he?"]
)
def test_facts_on_the_line_of_the_question_still_count(prompt):
    words = described("Bob is 31 years old", passages=[prompt])
    assert (words["31"]["given"], words["old"]["given"], words["old"]["asked"]) == (1, 0, 1)


@pytest.mark.parametrize(
    ("text", "start", "words"),
    [
        ("42. That is it", 0, "42 That is it"),
        ("1. Wait", 0, "Wait"),
        ("1.\nYes", 0, "1 Yes"),
        ("Go\n  2) Wait", 5, "Wait"),
        ("-5 to 3-4, isn't it", 0, "-5 to 3 4 isn't it"),
        ("हिन्दी भाषा", 0, "हिन्दी भाषा"),
    ],
)
def test_the_words_of_a_claim(text, start, words):
    assert [word[0] for word in words_of(text, start, len(text))] == words.split()


def test_an_empty_prompt_supports_nothing():
    assert not any(word["given"] for word in described("It is 7", passages=[""]).values())


def test_words_are_linked_to_their_tokens():
    tokens = ["1. ", "An", "na", ",", " ", "", "好吗", "。", "\n", "---"]
    text, bounds = "".join(tokens), np.cumsum([0, *map(len, tokens)])
    worded = Worded.of(text, bounds, Vocabulary(["Anna"]))
    assert [text[start:end] for start, end in worded.spans] == ["Anna", "好", "吗"]
    linked = [[token for own, token in worded.links if own == word] for word in range(3)]
    assert linked == [[0, 1, 2, 3, 4], [5], [6, 7, 8]]
    assert worded.by_word(np.arange(10)).tolist() == [4, 5, 8]
    assert worded.by_token(np.array([1, 2, 3]), 10).tolist() == [1] * 5 + [2, 3, 3, 3, 0]
