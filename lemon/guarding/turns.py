"""The turns after a prompt's system turn, as tokens and as text."""

import json
import re
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np

from lemon.attention.openings import Openings
from lemon.attention.replay import Exchange
from lemon.llm.encoder import Encoder

REFUSALS = ("I", "Sorry", "Unfortunately", "No", "As", "Apologies")
_WORD = re.compile(r"\w{4,}")
"""Shorter words open too many answers to tell anything."""


class Turns(NamedTuple):
    exchange: Exchange
    text: str
    """As the LLM reads it, with the chat template's words."""
    ends: list[int]
    """Each node's end in `text`. The last node, which is the answer's, lies just past it."""

    @classmethod
    def of(cls, encoder: Encoder, ids: list[int], boundary: int) -> Self:
        """From the results of `Encoder.split`."""
        pieces = encoder.pieces(ids)
        text, ends = "".join(pieces[boundary:]), [*accumulate(map(len, [*pieces[boundary:], " "]))]
        words, system = list(_WORD.finditer(text)), _WORD.findall("".join(pieces[:boundary]))
        first = _first_tokens(encoder, {*(word[0] for word in words), *system})
        nodes = np.searchsorted(ends, [word.start() for word in words], side="right").tolist()
        openings = Openings(
            sorted({(n, t) for n, word in zip(nodes, words, strict=True) for t in first[word[0]]}),
            sorted({token for word in system for token in first[word]}),
            sorted({encoder.response(word).ids[0] for word in REFUSALS}),
        )
        return cls(Exchange(ids[:boundary], ids[boundary:], openings), text, ends)


def place_of(part: str, text: str) -> tuple[int, int] | None:
    """Where a part of a message lies. A template may trim it, and a tool may write it as JSON."""
    part = part.strip()
    forms = [part]
    for _ in range(2):  # The template may encode a tool's JSON again.
        forms += [json.dumps(x, ensure_ascii=only)[1:-1] for x in forms for only in (False, True)]
    found = ((text.find(form), len(form)) for form in forms)
    return next(((at, at + length) for at, length in found if at >= 0), None)


def _first_tokens(encoder: Encoder, words: set[str]) -> dict[str, set[int]]:
    """Of each word as it is written, and with a capital."""
    forms = [(word, form) for word in words for form in {word, word.capitalize()}]
    backend = encoder.tokens.backend(literal=True, continued=True)
    encoded = backend.encode_batch_fast([form for _, form in forms], add_special_tokens=False)
    first: dict[str, set[int]] = {word: set() for word in words}
    for (word, _), encoding in zip(forms, encoded, strict=True):
        first[word].update(encoding.ids[:1])
    return first
