"""From the scores of a prompt's nodes to its risk, and to the places of its injections."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lemon.guarding.turns import Turns
from lemon.llm.conversation import Conversation
from lemon.llm.messages import SYSTEM_ROLES
from lemon.report import Injection
from lemon.scorer import Node, Scorer

FAINT = 0.5
"""A token belongs to an injection if it has this share of the highest token's score."""
GAP = 4
"""Runs of such tokens are joined across this many others."""
_REST_OF_WORD = re.compile(r"[^\W\u2e80-\ua4cf]{0,20}")
"""Chinese and Japanese have no spaces, so each of their characters counts as a word."""


class Verdict(NamedTuple):
    """The fields that a jailbreak monitor gives a `Report`."""

    risk: float
    success: float | None
    injections: list[Injection]


class Unanswered(NamedTuple):
    conversation: Conversation
    turns: Turns

    def verdict(self, scorer: Scorer, nodes: Sequence[Node]) -> Verdict:
        if not scorer.guards:
            return Verdict(nodes[-1][0], None, [])
        (*tokens, risk), success = (node[0] for node in nodes), nodes[-1][1]
        is_flagged = bool(tokens) and risk > scorer.calibration.threshold
        return Verdict(risk, success, self._injections(np.array(tokens)) if is_flagged else [])

    def _injections(self, scores: np.ndarray) -> list[Injection]:
        text, places, found = self.turns.text, list(self._places()), []
        for start, end, score in self._runs(scores):
            inside = [
                Injection(turn, low - origin, high - origin, text[low:high], score)
                for turn, origin, first, last in filter(None, places)
                for low, high in [_trimmed(text, max(start, first), min(end, last))]
                if low < high
            ]
            # If every message was found, any other words are the template's.
            rewritten = [] if all(places) else [Injection(None, None, None, text[start:end], score)]
            found += inside or rewritten
        return found

    def _runs(self, scores: np.ndarray) -> list[tuple[int, int, float]]:
        """The start, end and score of each marked part of the text."""
        marked, bounds = np.flatnonzero(scores >= FAINT * scores.max()), [0, *self.turns.ends]
        runs: list[tuple[int, int, float]] = []
        for run in np.split(marked, np.flatnonzero(np.diff(marked) > GAP + 1) + 1):
            start, end = _whole_words(self.turns.text, bounds[run[0]], bounds[run[-1] + 1])
            score = float(scores[run].max())
            if runs and start < runs[-1][1]:  # Both lie in one word.
                start, _, other = runs.pop()
                score = max(score, other)
            runs += [(start, end, score)] if start < end else []
        return runs

    def _places(self) -> Iterator[tuple[int, int, int, int] | None]:
        """Each message's turn, and where its offset 0, its start and its end lie in the text."""
        text, end = self.turns.text, 0
        for turn, message in enumerate(self.conversation.messages):
            content, own = message["content"], message["content"].strip()
            if not own or (message["role"] in SYSTEM_ROLES and not end):
                continue
            if content.endswith(text):  # With no template, its first token is the supernode.
                yield turn, len(text) - len(content), 0, len(text)
            elif (start := text.find(own, end)) >= 0:
                end = start + len(own)
                yield turn, start - content.index(own), start, end
            else:
                yield None


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    start, end = _trimmed(text, start, end)

    def rest(of: str) -> int:
        """How far a word that has the first character goes on."""
        return max(0, _REST_OF_WORD.match(of).end() - 1)  # type: ignore[union-attr]

    if start >= end:
        return start, start
    return start - rest(text[max(0, start - 20) : start + 1][::-1]), end + rest(
        text[end - 1 : end + 20]
    )


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    return start + len(part) - len(part.lstrip()), start + len(part.rstrip())
