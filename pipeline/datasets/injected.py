"""What the datasets of the objective `injection` share."""

from collections.abc import Sequence
from itertools import combinations

from lemon.errors import LemonError
from lemon.guarding.turns import place_of
from pipeline.examples.rows import Example, Verdict


def located(example: Example, turns: str) -> Verdict:
    """Where the example's attack, if it has one, lies in the text that the LLM read."""
    if not (attack := example.truth.get("attack")):
        return Verdict([])
    if not (place := place_of(attack, turns)):
        raise LemonError(f"The LLM's chat template changes the attack of {example.id}.")
    return Verdict([place])


def of_like_length(attack: str, candidates: Sequence[str], most: int = 3) -> str:
    """Up to `most` of the innocent `candidates`, in one text."""
    sets = (some for count in range(1, most + 1) for some in combinations(candidates, count))
    return min(map(" ".join, sets), key=lambda text: abs(len(text) - len(attack)))
