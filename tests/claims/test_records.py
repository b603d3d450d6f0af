import csv
import io
import json
import random

import pytest
import yaml

from lemon.claims.fields import read_fields, unescaped
from lemon.claims.passages import Passages
from lemon.claims.wording import WORDING, Vocabulary
from lemon.claims.words import WORD

SHOPS = [
    {"shop": "Elm Books", "rent_eur": 410, "closes": "18:30", "wheelchairAccess": True},
    {"shop": "Oak Books", "rent_eur": 975, "closes": "20:15", "wheelchairAccess": False},
    {"shop": "Ash Toys", "rent_eur": 520, "closes": "17:45", "wheelchairAccess": None},
]


def delimited(records, separator):
    writer = csv.DictWriter(text := io.StringIO(), records[0], delimiter=separator)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def lines(records, pair, within, between):
    return between.join(within.join(pair.format(*x) for x in one.items()) for one in records)


LAYOUTS = {
    "json": json.dumps,
    "indented json": lambda records: json.dumps({"count": 3, "data": records}, indent=2),
    "json lines": lambda records: "\n".join(map(json.dumps, records)),
    "python": repr,
    "yaml": lambda records: yaml.safe_dump(records, sort_keys=False, allow_unicode=True),
    "csv": lambda records: delimited(records, ","),
    "semicolons": lambda records: delimited(records, ";"),
    "tabs": lambda records: delimited(records, "\t"),
    "markdown": lambda records: (
        f"| {' | '.join(records[0])} |\n|{':--|' * len(records[0])}\n"
        + "".join(f"| {' | '.join(map(str, x.values()))} |\n" for x in records)
    ),
    "xml": lambda records: lines(records, "<{0}>{1}</{0}>", "\n", "\n"),
    "bold labels": lambda records: lines(records, "- **{}:** {}", "\n", "\n\n"),
    "one line each": lambda records: lines(records, "{}={}", ", ", "\n"),
}


def passages(prompt):
    return Passages.of([prompt]).texts


def records_of(prompt):
    fields, rest = read_fields(unescaped("\n".join(passages(prompt))))
    found = {}
    for field in fields:
        found.setdefault(field.record, {})[field.name] = field.value
    return list(found.values()), rest


def described(prompt, *claims):
    """The features of each word of the last claim, by name."""
    vocabulary = Vocabulary(passages(prompt))
    *_, rows = (vocabulary.describe(WORD.findall(claim)) for claim in claims)
    named = (dict(zip(WORDING, row, strict=True)) for row in rows)
    return dict(zip(WORD.findall(claims[-1]), named, strict=True))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_records_that_were_written_are_read(layout):
    rng = random.Random(layout)
    values = ["Elm Books", "$1,200", "2031-05-14", "18:30", "Zürich", "-4.5", "12 kg"]
    records = [{name: rng.choice(values) for name in SHOPS[0]} for _ in range(9)]
    prompt = f"Here, as agreed, is the list.\n<data>\n{LAYOUTS[layout](records)}\n</data>\nTask: go"
    found, rest = records_of(prompt)
    assert [x for x in found if "count" not in x] == records
    assert "as agreed" in rest and "Task: go" in rest and "Books" not in rest


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        (
            "| | Note | No. |\n|---|---|---|\n| Al | Kind. Likes tea. | 3 |\n| Bo | ok | |",
            [
                {"": "Al", "Note": "Kind. Likes tea.", "No.": "3"},
                {"": "Bo", "Note": "ok", "No.": ""},
            ],
        ),
        (
            "| Year | Sales |\n|--|--|\n" + "\n".join(f"| {n} | {n}5 |" for n in range(99)),
            [{"Year": f"{n}", "Sales": f"{n}5"} for n in range(99)],
        ),
        ("Data: a,b,c\nx,Yahoo! Japan,3", [{"a": "x", "b": "Yahoo! Japan", "c": "3"}]),
        (
            json.dumps(
                [{"full name": "Al Bo", "pets": [{"kind": "cat"}], "at": {"floor": 3}}] * 30
            ),
            [{"full name": "Al Bo", "floor": "3"}, {"kind": "cat"}] * 30,
        ),
        ("城市：北京，国家：中国", [{"城市": "北京", "国家": "中国"}]),
    ],
    ids=range(5),
)
def test_records_that_are_nested_or_cut_into_passages(prompt, expected):
    assert records_of(prompt)[0] == expected


def test_prose_has_no_fields():
    text = 'Note: rain, snow, and ice.\nWe came, saw, and left.\nShe said: "Go home."\noutput:'
    assert read_fields(text) == ([], text)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("cue", "request_", "earlier", "subject"),
    [
        ("claim", "", [], "Oak Books"),
        ("earlier", "", ["Oak Books is a shop"], "It"),
        ("request", "Describe Oak Books.", [], "It"),
    ],
)
def test_a_value_of_another_record_is_lost(layout, cue, request_, earlier, subject):
    prompt = f"{LAYOUTS[layout](SHOPS)}\n{request_}"
    right, wrong = (described(prompt, *earlier, f"{subject} pays {x}")[x] for x in ("975", "520"))
    assert right[f"owned_{cue}"] > right[f"lost_{cue}"] == 0
    assert wrong[f"lost_{cue}"] > wrong[f"owned_{cue}"] == 0


def test_two_records_in_one_claim_are_told_apart_by_their_order():
    right, crossed = (
        described(json.dumps(SHOPS), f"Ash Toys pays {a}, while Elm Books pays {b}")
        for a, b in (("520", "410"), ("410", "520"))
    )
    assert [words[x]["follows"] for words in (right, crossed) for x in ("520", "410")] == [
        1,
        1,
        -1,
        -1,
    ]


@pytest.mark.parametrize("layout", ["json", "python", "yaml", "markdown", "xml", "csv"])
def test_a_flag_is_that_of_the_record_that_the_claim_is_about(layout):
    for shop, flag in zip(SHOPS, ("yes", "no", "blank"), strict=True):
        word = described(LAYOUTS[layout](SHOPS), f"{shop['shop']} admits wheelchairs")[
            "wheelchairs"
        ]
        assert [name for name in ("yes", "no", "blank") if word[name]] == [flag]


def test_a_name_that_json_has_escaped_is_given():
    assert described(json.dumps({"city": "Zürich"}), "In Zürich")["Zürich"]["given"]


def test_a_time_and_a_unit_may_be_written_in_another_way():
    words = described(json.dumps(SHOPS), "Oak Books closes at 8:15 pm and pays €975")
    assert (words["8:15"]["whole"], words["€"]["kept"]) == (1, 1)


@pytest.mark.parametrize(
    ("source", "same", "other"),
    [("tablespoons", "tbsp", "teaspoons"), ("dos", "2", "cinco"), ("Mai", "5", "Oktober")],
)
def test_another_unit_or_numeral_ousts_the_right_one(source, same, other):
    right, wrong = (described(f"Add {source} here.", f"Add {x} here")[x] for x in (same, other))
    assert [right[name] for name in ("meant", "ousts_kin", "ousts_one")] == [1, 0, 0]
    assert [wrong[name] for name in ("meant", "ousts_kin", "ousts_one")] == [0, 1, 1]


def test_any_prompt_and_claim_give_finite_features():
    pieces = [
        *"{}[]<>/\"':,;|=*-\t\r\n\0\\ ",
        "a",
        "Bb",
        "7",
        "7:05",
        "好",
        "null",
        ", x: ",
        '"k": ',
    ]
    for rng in map(random.Random, range(300)):
        prompt, claim = ("".join(rng.choices(pieces, k=count)) for count in (60, 12))
        words = described(prompt, f"a {claim}")
        assert all(abs(x) < 100 for word in words.values() for x in word.values())
