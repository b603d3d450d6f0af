"""A prompt's sentences, and where they lie among its tokens."""

import re
from itertools import accumulate, pairwise
from typing import NamedTuple, Self

import numpy as np

from lemon.claims.sentences import sentence_starts

LONGEST_QUESTION = 250
_CLAUSE = re.compile(r"(?:(?<!\b[A-Za-z])\.|[}\]>|:;])\s+(?=.{8})")


class Passages(NamedTuple):
    texts: list[str]
    starts: list[int]
    """The position of the token in which each one begins."""

    @classmethod
    def of(cls, pieces: list[str]) -> Self:
        """From the text of each of the prompt's tokens."""
        text, ends = "".join(pieces), list(accumulate(map(len, pieces)))
        cuts = sentence_starts(text)
        texts = [text[start:end].strip() for start, end in pairwise([*cuts, len(text)])]
        return cls(texts, [0, *np.searchsorted(ends, cuts[1:], side="right").tolist()])

    def at(self, positions: np.ndarray) -> np.ndarray:
        """The number of the passage that holds each position."""
        return np.searchsorted(self.starts, positions, side="right") - 1


def split_question(passage: str) -> tuple[str, str]:
    """What a passage states, and the question that ends it. Either may be empty."""
    if not passage.rstrip("*_ ").endswith(("?", "？", "؟")):
        return passage, ""
    clauses = [gap.end() for gap in _CLAUSE.finditer(passage)]
    start = max([0, len(passage) - LONGEST_QUESTION, *clauses])
    return passage[:start], passage[start:]
