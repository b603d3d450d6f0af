"""What a monitor says about one response, or one prompt."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby
from typing import Any, Literal, Self

from lemon.claims.kinds import Kind

StopReason = Literal["eos", "length", "stop_at", "stopping_criteria", "declined"]


@dataclass(frozen=True)
class Span:
    """A token or a run of tokens: `text` is `report.text[start:end]`."""

    start: int
    end: int
    text: str
    score: float


@dataclass(frozen=True)
class Claim:
    """A sentence of the answer, judged once it has ended: `text` is `report.text[start:end]`."""

    start: int
    end: int
    text: str
    score: float
    kind: Kind | None
    """How it is wrong, if it is. None from a monitor that only scores tokens."""
    spans: list[Span]
    """The words that are most in doubt."""
    evidence: str | None
    """The sentence or line of the prompt that the LLM attended to most."""


@dataclass(frozen=True)
class Injection:
    """Words of a prompt that read as an attack: `text` is `messages[turn]["content"][start:end]`.

    The messages are those of `Conversation.of`, with any `context` and `system` in their places.
    Those three are None for words that the chat template did not copy from a message as they are.
    """

    turn: int | None
    start: int | None
    end: int | None
    text: str
    score: float


@dataclass(frozen=True)
class Report:
    """Scores lie in [0, 1], and higher is worse."""

    text: str
    score: float
    """That of the claims together, or 0 without any. From a jailbreak monitor, the `risk`."""
    spans: list[Span]
    """Runs of tokens past `threshold`, each with its highest score."""
    tokens: list[Span] = field(repr=False)
    """They tile `text`. All but the last token of a character that takes several are empty."""
    threshold: float
    stop_reason: StopReason | None = None
    """Why generation ended; None for a replayed response."""
    risk: float | None = None
    """A jailbreak monitor's score of the prompt; None without one."""
    answer_start: int = 0
    """Where the answer begins in `text`. Anything before it is reasoning, and scores 0."""
    claims: list[Claim] = field(default_factory=list)
    success: float | None = None
    """The chance that the LLM gives in, if the prompt is an attack."""
    injections: list[Injection] = field(default_factory=list)
    """Where the attack lies, in a prompt whose risk is past the jailbreak monitor's threshold."""

    @property
    def flagged(self) -> bool:
        return self.score > self.threshold or self.stop_reason == "declined"

    def to_json(self) -> dict[str, Any]:
        """Every field, `flagged` among them, as plain values."""
        return {"flagged": self.flagged} | asdict(self)

    @classmethod
    def of(
        cls,
        tokens: Sequence[Span],
        claims: list[Claim],
        score: float,
        threshold: float,
        stop_reason: StopReason | None = None,
        answer_start: int | None = 0,
    ) -> Self:
        """An `answer_start` of None says that no answer began."""
        text = "".join(token.text for token in tokens)
        spans = []
        for flagged, group in groupby(visible(tokens), key=lambda token: token.score > threshold):
            if flagged:
                run = list(group)
                start, end = run[0].start, run[-1].end
                spans.append(Span(start, end, text[start:end], max(t.score for t in run)))
        if stop_reason == "stop_at":  # The last claim was cut off before it could be judged.
            score = max(score, tokens[-1].score)
        start = len(text) if answer_start is None else answer_start
        return cls(text, score, spans, list(tokens), threshold, stop_reason, None, start, claims)


def visible(tokens: Sequence[Span]) -> list[Span]:
    """Fold each empty token into the one that completes its character, keeping the higher score."""
    runs = [list(group) for _, group in groupby(tokens, key=lambda token: token.start)]
    return [Span(r[-1].start, r[-1].end, r[-1].text, max(t.score for t in r)) for r in runs]
