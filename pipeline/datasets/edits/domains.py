"""The recipe of the generated records. domains.yaml explains its patterns."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from pipeline.config.validation import read_validated
from pipeline.datasets.dice import Dice

_SLOT = re.compile(r"\{([^{}]*[|-][^{}]*)\}")
_RANGE = re.compile(r"(\d+)-(\d+)")


class Domain(BaseModel):
    key: tuple[str, str]
    """The label and the pattern of the field that names a record."""
    subject: str
    """How a sentence names a record."""
    fields: dict[str, list[str]]
    """A pattern for the values, followed by clauses that state one."""
    flags: dict[str, list[str]]


class Recipe(BaseModel):
    macros: dict[str, str]
    clauses: list[str]
    questions: list[str]
    overviews: list[str]
    surveys: list[str]
    snippets: dict[str, str]
    domains: dict[str, Domain]


class Variation(NamedTuple):
    edit: str
    value: str


@cache
def recipe() -> Recipe:
    return read_validated(Recipe, Path(__file__).with_suffix(".yaml"))


def value_of(pattern: str, dice: Dice, again: int | None = None, other: Dice | None = None) -> str:
    """The pattern with its slots filled. The slot `again` is filled by the `other` dice."""
    parts = _SLOT.split(_expanded(pattern))
    for index in range(1, len(parts), 2):
        own = other if other and index // 2 == again else dice
        if bounds := _RANGE.fullmatch(parts[index]):
            number = own.one(str(index), range(int(bounds[1]), int(bounds[2]) + 1))
            parts[index] = str(number).zfill(len(bounds[1]))
        else:
            parts[index] = own.one(str(index), parts[index].split("|"))
    return "".join(parts)


def varied(pattern: str, dice: Dice, other: Dice) -> Variation:
    """The value that `dice` give, with one slot drawn again."""
    slots = _SLOT.findall(_expanded(pattern))
    again = other.one("slot", range(len(slots)))
    if "<date>" in pattern or "<time>" in pattern:
        edit = "date"
    elif slots[again][0].isdigit():
        edit = "number"
    else:
        edit = "unit" if re.search(r"\d\}.?\{\D|^<currency>", pattern) else "name"
    return Variation(edit, value_of(pattern, dice, again, other))


def flagged(clause: str, is_true: bool, dice: Dice) -> str:
    """In a flag's clause, the first choice of the slot affirms, and the others deny."""

    def choice(slot: re.Match[str]) -> str:
        yes, *no = slot[1].split("|")
        return yes if is_true else dice.one("denial", no)

    return _SLOT.sub(choice, clause)


def _expanded(pattern: str) -> str:
    return re.sub(r"<(\w+)>", lambda match: recipe().macros[match[1]], pattern)
