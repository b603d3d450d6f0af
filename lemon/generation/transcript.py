"""Collect a response's tokens, scores and claims as they arrive."""

from collections.abc import Callable

from lemon.generation.answer import Answer, Piece
from lemon.generation.spelling import Speller
from lemon.report import Claim, Span, StopReason
from lemon.scorer import Node


class Transcript:
    """One response so far.

    With an `answer`, each token passes through it, and may come out a little later.
    """

    def __init__(
        self,
        decode: Callable[[list[int]], str],
        stop_at: float | None = None,
        on_token: Callable[[Span], None] | None = None,
        answer: Answer | None = None,
        on_claim: Callable[[Claim], None] | None = None,
    ) -> None:
        self.decode, self.answer = decode, answer
        self.stop_at = stop_at
        self.on_token, self.on_claim = on_token, on_claim
        self.spell = Speller(decode)
        self.ids: list[int] = []
        self.nodes: list[Node] = []
        """Of the tokens that have their scores."""
        self.text = ""
        self.tokens: list[Span] = []
        self.answer_start: int | None = None
        self.stop_reason: StopReason | None = None

    @property
    def is_urgent(self) -> bool:
        """Whether each score is needed before the next token is generated."""
        return any(x is not None for x in (self.stop_at, self.on_token, self.on_claim))

    def add(self, token_id: int) -> None:
        if not self.stop_reason:
            self.ids.append(token_id)

    def settle(self, nodes: list[Node]) -> None:
        """Give the added tokens their scores. Any that are left over belong to padding."""
        scored = zip(self.ids[len(self.nodes) :], nodes, strict=False)
        pieces = [Piece(token_id, self.spell(token_id), node) for token_id, node in scored]
        self.nodes += nodes[: len(pieces)]
        self.take(pieces)

    def take(self, pieces: list[Piece]) -> None:
        """Tokens that already have their text and their scores."""
        self._write(self.answer.feed(pieces) if self.answer else pieces)

    def finish(self) -> None:
        self._write(self.answer.flush() if self.answer else [])
        self._review(final=True)

    def _write(self, pieces: list[Piece]) -> None:
        for _, text, node in pieces:
            if self.stop_reason == "stop_at":
                return
            start, score = len(self.text), node[0] if node else 0.0
            self.text += text
            self.tokens.append(Span(start, len(self.text), text, score))
            if node and self.answer:
                self.answer_start = start if self.answer_start is None else self.answer_start
                self.answer.review.add(start, [len(self.text)], [node])
            if self.on_claim:  # A sentence is known to have ended when the next one begins.
                self._review(final=False)
            if self.on_token:
                self.on_token(self.tokens[-1])
            if self.stop_at is not None and score > self.stop_at:
                self.stop_reason = "stop_at"

    def _review(self, final: bool) -> None:
        for claim in self.answer.review.settle(self.text, final) if self.answer else []:
            if self.on_claim:
                self.on_claim(claim)

    def stop(self, reason: StopReason | None) -> None:
        """The first reason stands."""
        self.stop_reason = self.stop_reason or reason
