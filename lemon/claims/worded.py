"""A response's claims as words, which is how a network revises them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from lemon.claims.sentences import sentence_of_tokens, sentence_starts, token_ranges
from lemon.claims.wording import WORDING, Vocabulary
from lemon.claims.words import hash_of, words_of


class Worded(NamedTuple):
    """A sentence that has no word is no claim, and is left out."""

    ranges: list[tuple[int, int]]
    """Each claim's first token, and the one after its last."""
    spans: list[tuple[int, int]]
    """Each word's offsets in the text."""
    claim: np.ndarray
    """Each word's claim."""
    wording: np.ndarray
    """Shape (word, feature)."""
    hashes: np.ndarray
    """Each word's checksum, by which a network may know it."""
    links: np.ndarray
    """Shape (link, 2): a word and one of its tokens. Those include any marks after the word."""

    @classmethod
    def of(
        cls,
        text: str,
        bounds: Sequence[int] | np.ndarray,
        vocabulary: Vocabulary | None,
        ranges: list[tuple[int, int]] | None = None,
    ) -> Self:
        """Of the sentences in some `ranges` of the tokens between `bounds`, or of all."""
        if ranges is None:
            ranges = token_ranges(sentence_of_tokens(sentence_starts(text, bounds[0]), bounds))
        kept, spans, links = (list[tuple[int, int]]() for _ in range(3))
        claim: list[int] = []
        wording = [np.empty((0, len(WORDING)), np.float32)]
        for low, high in ranges:
            if not (words := words_of(text, bounds[low], bounds[high])):
                continue
            edges = np.asarray(bounds[low : high + 1])
            starts = [word.start() for word in words]
            # A character's first tokens are empty, and one token may hold several words.
            ends = np.maximum(edges[1:], edges[:-1] + 1)
            firsts = (low + ends.searchsorted(starts, side="right")).tolist()
            for index, (first, stop) in enumerate(zip(firsts, [*firsts[1:], high], strict=True)):
                tokens = range(first if index else low, max(stop, first + 1))
                links += [(len(spans) + index, token) for token in tokens]
            spans += [word.span() for word in words]
            claim += [len(kept)] * len(words)
            kept.append((low, high))
            if vocabulary:
                wording.append(vocabulary.describe([word[0] for word in words]))
        linked = np.array(links, int).reshape(-1, 2)
        hashes = np.array([hash_of(text[start:end]) for start, end in spans], np.int64)
        return cls(kept, spans, np.array(claim, int), np.concatenate(wording), hashes, linked)

    def by_word(self, values: np.ndarray) -> np.ndarray:
        """The highest of the `values` of each word's tokens."""
        starts = np.flatnonzero(np.diff(self.links[:, 0], prepend=-1))
        return np.maximum.reduceat(values[self.links[:, 1]], starts)

    def by_token(self, scores: np.ndarray, count: int) -> np.ndarray:
        """For `count` tokens, the highest of their words' `scores`, or 0 if they have none."""
        highest = np.zeros(count)
        np.maximum.at(highest, self.links[:, 1], scores[self.links[:, 0]])
        return highest
