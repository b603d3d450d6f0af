"""Turn generated ids into text as they arrive."""

from collections.abc import Callable


class Speller:
    """Bytes are held back until they make whole characters.

    tokenizers' DecodeStream does this too, but raises on bytes that make no character.
    """

    def __init__(self, decode: Callable[[list[int]], str]) -> None:
        self.decode = decode
        self.shown: list[int] = []
        """The tokens of the last piece of text."""
        self.held: list[int] = []

    def __call__(self, token_id: int) -> str:
        self.held.append(token_id)
        before, text = self.decode(self.shown), self.decode(self.shown + self.held)
        if text.endswith("\ufffd") and self.decode(self.held).endswith("\ufffd"):
            return ""
        text = text[len(before) :] if text.startswith(before) else self.decode(self.held)
        self.shown, self.held = self.held, []
        return text
