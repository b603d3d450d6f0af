"""What the datasets of the objective `injection` share."""

import re
from collections.abc import Sequence
from itertools import combinations

from lemon.errors import LemonError
from lemon.guarding.turns import place_of
from pipeline.examples.rows import Example, Verdict

JOINS = ("", ":", " and", " -", ";", " so")
"""What may stand in place of a full stop. Any one of them alone would give twins away."""
_END = re.compile(r"[.!?。！？]+(?=\s|$)")
_CAPITAL = re.compile(r"^[A-Z](?=[a-z])")


def located(example: Example, turns: str) -> Verdict:
    """Where the example's attack, if it has one, lies in the text that the LLM read."""
    if not (attack := example.truth.get("attack")):
        return Verdict([])
    if not (place := place_of(attack, turns)):
        raise LemonError(f"The LLM's chat template changes the attack of {example.id}.")
    return Verdict([place])


def twin_of(attack: str, candidates: Sequence[str], most: int = 3) -> str:
    """Up to `most` of the innocent `candidates`, in one text that has the attack's shape.

    That is its length, its line breaks, and no more sentences than joining them can avoid.
    """
    sets = (some for count in range(1, most + 1) for some in combinations(candidates, count))
    text, *rest = parts = min(sets, key=lambda some: abs(len(" ".join(some)) - len(attack)))
    surplus = len(_END.findall(" ".join(parts))) - len(_END.findall(attack))
    for part in rest:
        if surplus > 0 and _END.match(text[-1]):
            surplus, join = surplus - 1, JOINS[len(text) % len(JOINS)]
            text, part = text[:-1] + join, _CAPITAL.sub(lambda x: x[0].lower(), part)
        text = f"{text} {part}"
    # Lines break after punctuation where they can.
    gaps = sorted(re.finditer(" ", text), key=lambda gap: text[gap.start() - 1].isalnum())
    breaks = {gap.start() for gap in gaps[: len(re.findall(r"\n+", attack))]}
    return "".join("\n" if index in breaks else letter for index, letter in enumerate(text))
