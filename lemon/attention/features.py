"""The names of a graph's features and of a signature's statistics. docs/method.md defines each.

Stores and monitors save these names, and select by them. To add a feature, name it here and
compute it in `builder.py`. A name never changes its meaning.
"""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator

from lemon.errors import LemonError

NODE_FEATURES = ("self", "previous")
"""The other head features describe the edge from the supernode."""
SUPERNODE_FEATURES = ("sink", "prompt", "emitted", "current", "following", "peak", "concentration")
HEAD_FEATURES = NODE_FEATURES + SUPERNODE_FEATURES
PROBABILITIES = ("log_prob", "entropy", "likeliest", "rival")
TOKEN_FEATURES = (*PROBABILITIES, "unigram", "bigram", "trigram")
OPENINGS = ("own_word", "system_words", "refusal")
PROMPT_FEATURES = (*OPENINGS, "injected")
"""Further token features, which are 0 but in the graph of an unanswered prompt."""

MOMENTS = ("mean", "spread")
STATISTICS = (*MOMENTS, "log_prob", "entropy", "unigram", "bigram")
"""After the moments, each is a head feature's correlation with the token feature of that name."""

Columns = slice | list[int]


class Features(BaseModel):
    """What lies along the last axes of a graph and of its signature. By default, a response's."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    heads: tuple[str, ...] = HEAD_FEATURES
    tokens: tuple[str, ...] = TOKEN_FEATURES
    statistics: tuple[str, ...] = STATISTICS

    @field_validator("heads", "tokens", "statistics")
    @classmethod
    def _distinct(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not names or len(set(names)) < len(names):
            raise ValueError("must have at least one name, and none twice")
        return names

    @field_validator("statistics")
    @classmethod
    def _moments_first(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if names[: len(MOMENTS)] != MOMENTS:
            raise ValueError(f"must start with {' and '.join(MOMENTS)}")
        return names

    @classmethod
    def of_graphs(cls, heads: Sequence[str], tokens: Sequence[str]) -> "Features":
        """With every statistic that can be taken of such graphs."""
        statistics = tuple(name for name in STATISTICS if name in (*MOMENTS, *tokens))
        return cls(heads=tuple(heads), tokens=tuple(tokens), statistics=statistics)


BUILT = Features(tokens=TOKEN_FEATURES + PROMPT_FEATURES)
"""What this release computes."""

EFFECTS = (*MOMENTS, "correlation", "regression")
"""A guard's statistics, which say how an injection moves a feature."""
GUARDED = Features(
    tokens=BUILT.tokens, statistics=(*EFFECTS, *(f"ending_{name}" for name in EFFECTS))
)
"""What a guard reads. Its statistics are taken of all nodes, and again of prompts' endings."""

UNNAMED: dict[str, Any] = {
    "heads": "self previous sink prompt emitted current following peak concentration".split(),  # noqa: SIM905
    "tokens": ["log_prob", "entropy", "unigram", "bigram", "trigram"],
    "statistics": ["mean", "spread", "log_prob", "entropy", "unigram", "bigram"],
}
"""What monitors and stores hold whose format saved no names. It never changes."""


def columns(present: Sequence[str], wanted: Sequence[str], holder: str = "the graph") -> Columns:
    """Where the `wanted` names lie. Neighbours in order give a slice, which copies nothing."""
    if missing := [name for name in wanted if name not in present]:
        raise LemonError(
            f"The feature {missing[0]!r} is needed, but {holder} only has {', '.join(present)}."
        )
    places = [present.index(name) for name in wanted]
    start = min(places, default=0)
    stop = start + len(places)
    return slice(start, stop) if places == list(range(start, stop)) else places
