"""Which words are numbers or units, and which of those mean the same."""

import tomllib
from importlib.resources import files
from typing import NamedTuple


class Sense(NamedTuple):
    kind: str | None
    """`number`, which includes months and weekdays, or `unit`."""
    meaning: str


_LISTS = tomllib.loads(files("lemon.claims").joinpath("lexicon.toml").read_text("utf-8"))
_SENSES = {
    word: Sense(kind, meaning)
    for kind, meanings in _LISTS.items()
    for meaning, others in meanings.items()
    for word in (meaning, *others.split())
}


def sense(key: str) -> Sense:
    """Of a word's `key`."""
    return _SENSES.get(key) or Sense("number" if key[-1].isdigit() else None, key)
