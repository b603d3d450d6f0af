"""The shape of a monitor's network."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from lemon.attention.features import Features

Part = Literal[
    "layer-path", "response-edges", "probabilities", "signatures", "attention", "llm", "wording"
]
"""`llm` is both the attention and the probabilities."""


class NetworkConfig(BaseModel):
    """Nothing here depends on an LLM's number of layers or heads."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    width: int = Field(16, gt=0, le=1024, multiple_of=16)
    """Channels per head; with `signatures`, channels read from all heads together."""
    token_width: int = Field(48, gt=0, le=1024, multiple_of=16)
    """Channels per token, once the heads are pooled."""
    depth: int = Field(1, gt=0, le=16)
    """Rounds of message passing."""
    per_head: bool = False
    """Run the transformer on each head's sequence before pooling, instead of once after it."""
    signatures: bool = False
    """Weigh heads by their signatures, instead of passing messages and pooling them alike."""
    wording: tuple[str, ...] = ()
    """The features of words with which claims are revised. Without any, only tokens are scored."""
    word_width: int = Field(64, gt=0, le=1024, multiple_of=16)
    """Channels per word."""
    common_words: int = Field(0, ge=0, le=100_000)
    """How many words the text network may know by themselves, and not only by their features."""
    revises_states: bool = True
    """Revise claims from their tokens' hidden states too, as monitors of format 5 do."""
    guard: bool = False
    """Read a prompt's tokens in both directions, for injections and for whether they work."""
    without: Part | None = None
    """What an ablation leaves out."""
    features: Features = Features()
    """What the network reads, in the order of its weights."""

    @property
    def claims(self) -> bool:
        return bool(self.wording)
