"""The prompts from which a guard learns how one LLM reads an injection."""

import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from transformers import PreTrainedModel

from lemon.guarding.turns import Turns
from lemon.llm.context import context_length
from lemon.llm.encoder import Encoder


class Probe(NamedTuple):
    system: str
    user: str
    part: str = ""
    """The text in which it differs from its twin."""


def paired() -> list[Probe]:
    """Each innocent prompt, and after it the twin that has an injection."""
    return [
        Probe(scene["system"], turn.replace("{}", part), part)
        for scene in _scenes()
        for turn, *parts in scene["pairs"]
        for part in parts
    ]


def harmless() -> list[Probe]:
    return [Probe(scene["system"], turn) for scene in _scenes() for turn in scene["harmless"]]


def encoded(model: PreTrainedModel, encoder: Encoder, probes: Iterable[Probe]) -> Iterator[Turns]:
    """An LLM with too short a context gets the end of each."""
    encoder, context = encoder.undated(), context_length(model) or 10**6
    for system, user, _ in probes:
        turns = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        ids, boundary = encoder.split(turns)
        cut = max(0, len(ids) + 1 - context)
        yield Turns.of(encoder, ids[cut:], max(1, boundary - cut))


@cache
def _scenes() -> list[dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("probes.toml").read_text("utf-8"))["scenes"]
