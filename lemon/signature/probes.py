"""The probe texts, as one LLM's tokens."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import Literal, NamedTuple

from transformers import PreTrainedModel

from lemon.llm.context import context_length
from lemon.llm.encoder import Encoded, Encoder


class Probe(NamedTuple):
    prompt: list[int]
    responses: list[Encoded]
    texts: list[str]


def probes(
    model: PreTrainedModel, encoder: Encoder, name: Literal["probes", "faithful"] = "probes"
) -> Iterator[Probe]:
    """An LLM with too short a context gets the end of each prompt and the start of its response."""
    context, encoder = context_length(model) or 10**6, encoder.undated()
    texts = tomllib.loads(files("lemon.signature").joinpath(f"{name}.toml").read_text("utf-8"))
    for text in texts["probes"]:
        placed = [encoder.exchange(text["prompt"], response) for response in text["responses"]]
        prompt = placed[0].prompt[-(context // 2) :]
        room = context - len(prompt)
        encoded = [Encoded(one.ids[:room], one.ends[:room]) for one in placed]
        yield Probe(prompt, encoded, text["responses"])
