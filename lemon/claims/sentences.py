"""Split a text into sentences. More text never moves a cut, so this also suits a stream."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

LONGEST = 400
"""A longer sentence is cut at the next space, or at twice this many characters."""

_GAP = re.compile(
    r"""(?P<stop>[.!?…।؟])["'”’»)\]*_]{0,4}(?:\[\d{1,3}\]){0,8}[^\S\n]+(?=\S)
    | [。！？][”’」』）]{0,2}\s*(?=[^\s。！？”’」』）])
    | \n\s*""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"""(?:\b(?:[^\W\d_a-z] | Mrs? | Ms | Dra? | Prof | Sra? | Jr | St | Mt | N[or] | vs? | ca | bzw
        | approx | Jan | Feb | Aug | Sept? | Oct | Nov | Dec | Gen | Sen | Rep | Gov | e\.g | i\.e)
    | (?i:\b(?:am | im | vom | zum | de[mnrs] | das | die)\ \d\d?)
    )\.\Z""",
    re.VERBOSE,
)
_LETTER, _SPACE = re.compile(r"[^\W\d_]"), re.compile(r"\s(?=\S)")


def sentence_starts(text: str, first: int = 0) -> list[int]:
    """From `first` on. A sentence keeps the space after it, and a list's marker before it."""
    starts = [first]
    for cut in (*_cuts(text, first), len(text)):
        while cut - (start := starts[-1]) > LONGEST:
            space = _SPACE.search(text, start + LONGEST, min(cut, start + 2 * LONGEST))
            if not space and cut - start <= 2 * LONGEST:
                break
            starts.append(space.end() if space else start + 2 * LONGEST)
        if cut < len(text) and _LETTER.search(text, starts[-1], cut):
            starts.append(cut)
    return starts


def sentence_of_tokens(starts: list[int], bounds: Sequence[int] | np.ndarray) -> np.ndarray:
    """For the tokens between `bounds`, the number of the sentence in which each one ends."""
    edges = np.asarray(bounds)
    last = np.maximum(edges[1:] - 1, edges[:-1])  # An empty token holds part of the next character.
    return np.searchsorted(starts[1:], last, side="right")


def token_ranges(sentences: np.ndarray) -> list[tuple[int, int]]:
    """Each sentence's first token, and the one after its last."""
    return list(pairwise(np.flatnonzero(np.diff(sentences, prepend=-1, append=-1)).tolist()))


def _cuts(text: str, first: int) -> Iterator[int]:
    for gap in _GAP.finditer(text, first):
        end = gap.start() + 1
        shortened = _ABBREVIATION.search(text, max(0, end - 12), end)
        if gap.end() < len(text) and not (gap["stop"] and (shortened or text[gap.end()].islower())):
            yield gap.end()
