"""Wrong spans that also say what kind of error they are."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any, NamedTuple

from lemon.claims.kinds import Kind as Kind
from pipeline.datasets.base import Dataset
from pipeline.examples.rows import Example, Span, Verdict
from pipeline.objectives import HALLUCINATION

_WORD = re.compile(r"\d+(?:[.,:]\d+)*|[一-鿿]|[^\W\d_一-鿿]+|[$£€¥%]")


class Mark(NamedTuple):
    start: int
    end: int
    kind: Kind | None


class Marked(Dataset):
    """Its responses come with it, and each example's `truth` is made by `truth_of`."""

    objective = HALLUCINATION
    replayed = True

    def verdict(self, example: Example, response: str) -> Verdict:
        wrong, checked = example.truth["wrong"], example.truth["checked"]
        spans = [(start, end) for start, end, _ in wrong]
        counted = checked and [(start, end) for start, end in checked]
        return Verdict(spans, counted, kinds=tuple(kind for *_, kind in wrong))


def truth_of(wrong: Iterable[Mark], checked: list[Span] | None = None) -> dict[str, Any]:
    return {"wrong": sorted(wrong, key=lambda mark: mark[:2]), "checked": checked}


class Change(NamedTuple):
    operation: str
    """One of "replace", "delete" and "insert"."""
    start: int
    end: int


def changes(text: str, revised: str) -> list[Change]:
    """The runs of words in `text` that differ, whatever their case and punctuation.

    An insertion has no words of its own in `text`, so it gets the next word, or else the last.
    """
    found = list(_WORD.finditer(text))
    own, other = [word[0].casefold() for word in found], _WORD.findall(revised.casefold())
    # Left to itself, the matcher may pair the 5 of "4/5" with the first of "5/5".
    head = _agreeing(own, other)
    tail = _agreeing(own[head:][::-1], other[head:][::-1])
    middles = own[head : len(own) - tail], other[head : len(other) - tail]
    result = []
    for operation, first, stop, _, _ in SequenceMatcher(None, *middles, False).get_opcodes():
        if operation != "equal" and found:
            run = found[head + first : head + max(stop, first + 1)] or found[-1:]
            result.append(Change(operation, run[0].start(), run[-1].end()))
    return result


def _agreeing(own: list[str], other: list[str]) -> int:
    """How many words at the start are the same."""
    return sum(takewhile(bool, map(str.__eq__, own, other, strict=False)))
