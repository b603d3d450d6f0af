"""Turn a response's scored tokens into claims."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import groupby

import numpy as np

from lemon.claims.evidence import Evidence
from lemon.claims.kinds import KINDS
from lemon.claims.passages import Passages
from lemon.claims.sentences import sentence_of_tokens, sentence_starts, token_ranges
from lemon.claims.worded import Worded
from lemon.claims.wording import Vocabulary
from lemon.report import Claim, Span
from lemon.scorer import Node, Scorer

SUSPECT = 0.2
"""A claim's spans hold the words whose odds are at least this share of its highest."""


class Review:
    """The claims of one response. Its `prompt` is only read if the monitor revises claims."""

    def __init__(self, scorer: Scorer, prompt: Callable[[], Passages]) -> None:
        self.scorer, self.prompt = scorer, prompt
        self.claims: list[Claim] = []
        self.logits: list[float] = []
        """Of the claims, if they are revised."""
        self.revised: list[float] = []
        """A second score for each token of the sentences that have ended."""
        self.bounds: list[int] = []
        self.nodes: list[Node] = []
        """These two are of the tokens after those sentences."""
        self.open = 0
        """Where the next sentence starts."""

    def add(self, start: int, ends: Iterable[int], nodes: Iterable[Node]) -> None:
        """Take the answer's next tokens, of which the first begins at `start`."""
        if not self.bounds:
            self.bounds, self.open = [start], start
        self.bounds += ends
        self.nodes += nodes

    def settle(self, text: str, final: bool = True) -> list[Claim]:
        """The new claims in the response so far. Unless that is `final`, its last one may go on."""
        starts = sentence_starts(text, self.open)
        if not self.nodes or not (final or starts[1:]):
            return []
        sentences = sentence_of_tokens(starts, self.bounds)
        ranges = token_ranges(sentences if final else sentences[sentences < len(starts) - 1])
        count = ranges[-1][1] if ranges else 0
        claims = self._judged(text, ranges, np.array(self.nodes[:count]))
        self.bounds, self.nodes, self.open = self.bounds[count:], self.nodes[count:], starts[-1]
        self.claims += claims
        return claims

    @property
    def logit(self) -> float:
        """Of the response. Its odds are the mean of its claims', so length alone adds nothing."""
        return mean_odds(self.logits)

    def score(self, tokens: Iterable[float]) -> float:
        """A monitor that revises no claims gives the highest score of the response's `tokens`."""
        return float(sigmoid(self.logit)) if self.scorer.revises else max(tokens, default=0.0)

    def _judged(self, text: str, ranges: list[tuple[int, int]], nodes: np.ndarray) -> list[Claim]:
        vocabulary, evidence = self._source if self.scorer.revises else (None, None)
        worded = Worded.of(text, self.bounds, vocabulary, ranges)
        if not worded.ranges:
            self.revised += [0.0] * len(nodes)
            return []
        if evidence:
            by_word, by_claim, votes = self.scorer.revise(nodes, worded)
            scores, logits = sigmoid(by_word), np.logaddexp.reduce(by_claim, axis=1)
            self.logits += logits.tolist()
        else:
            scores = worded.by_word(nodes[:, 0])
        self.revised += worded.by_token(scores, len(nodes)).tolist()
        claims = []
        for index, ((low, high), words) in enumerate(
            zip(worded.ranges, token_ranges(worded.claim), strict=True)
        ):
            place = _stripped(text, self.bounds[low], self.bounds[high])
            spans = _suspects(text, worded.spans[slice(*words)], scores[slice(*words)])
            if evidence:
                score, kind = float(sigmoid(logits[index])), KINDS[by_claim[index].argmax()]
                claims.append(Claim(*place, score, kind, spans, evidence.of(votes[low:high])))
            else:
                claims.append(Claim(*place, float(nodes[low:high, 0].max()), None, spans, None))
        return claims

    @cached_property
    def _source(self) -> tuple[Vocabulary, Evidence]:
        passages = self.prompt()
        return Vocabulary(passages.texts), Evidence(passages)


def sigmoid(logits: np.ndarray | float) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits))


def mean_odds(logits: list[float]) -> float:
    """The logit of the mean of the odds. It is minus infinity for no claims."""
    return float(np.logaddexp.reduce(logits) - np.log(max(1, len(logits))))


def _suspects(text: str, words: list[tuple[int, int]], scores: np.ndarray) -> list[Span]:
    odds = scores / (1 + 1e-9 - scores)
    spans, is_suspect = [], odds >= SUSPECT * odds.max()
    for chosen, group in groupby(range(len(words)), is_suspect.__getitem__):
        if chosen:
            run = list(group)
            start, end = words[run[0]][0], words[run[-1]][1]
            spans.append(Span(start, end, text[start:end], float(scores[run].max())))
    return spans


def _stripped(text: str, start: int, end: int) -> tuple[int, int, str]:
    start = end - len(text[start:end].lstrip())
    own = text[start:end].rstrip()
    return start, start + len(own), own
