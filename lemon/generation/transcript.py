"""Turn generated ids into text as they arrive."""

from collections.abc import Callable

from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from lemon.report import Span, StopReason


class Transcript:
    """One response so far. Bytes are held back until they make whole characters."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        stop_at: float | None = None,
        on_token: Callable[[Span], None] | None = None,
    ) -> None:
        self.tokenizer = tokenizer
        self.stop_at = stop_at
        self.on_token = on_token
        self.decoder = DecodeStream(skip_special_tokens=True)
        self.ids: list[int] = []
        self.tokens: list[Span] = []
        self.stop_reason: StopReason | None = None

    def add(self, token_id: int, score: float) -> None:
        if self.stop_reason:
            return
        text = self.decoder.step(self.tokenizer, token_id) or ""
        start = self.tokens[-1].end if self.tokens else 0
        self.ids.append(token_id)
        self.tokens.append(Span(start, start + len(text), text, score))
        if self.on_token:
            self.on_token(self.tokens[-1])
        if self.stop_at is not None and score > self.stop_at:
            self.stop("stop_at")

    def stop(self, reason: StopReason | None) -> None:
        """The first reason stands."""
        self.stop_reason = self.stop_reason or reason
