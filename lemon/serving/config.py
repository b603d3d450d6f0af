"""The service's settings."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Config:
    llm: str
    """The name that clients see."""
    upstream: str | None = None
    """The base URL of the server that answers. Without it, the local LLM does."""
    holds: bool = False
    """Whether each sentence is held back until it is checked, and a flagged one ends the answer."""
    max_requests: int = 64
    max_new_tokens: int = 1024
    """For a request that sets no limit of its own."""
    cache_gb: float = 4.0
    key: str | None = field(default=None, repr=False)
    """What clients must send."""
    upstream_key: str | None = field(default=None, repr=False)
    """What upstream gets for a client that has no key of its own for it."""
