"""Generate a batch of answers, each a function of its own request and not of the batch."""

import random
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from transformers import GenerationConfig, LogitsProcessor, LogitsProcessorList

from lemon.llm.encoder import Encoder
from lemon.llm.sequences import left_pad
from pipeline.config.catalog import LLM

CODE = ("lemon/llm/loading.py", "lemon/llm/sequences.py", "pipeline/inference/decoding.py")
"""All the code that turns a request into tokens. A change to it generates everything again."""

TOP_K = 50


class Request(NamedTuple):
    """Everything that an LLM's answer depends on."""

    prompt: list[int]
    max_new_tokens: int
    single_line: bool
    temperature: float
    seed: str
    """Empty where the temperature is 0."""


def decode(llm: LLM, requests: list[Request]) -> list[list[int]]:
    """Each answer's ids, with the one that ended it. Only prompts and seeds may differ."""
    model, first = llm.model, requests[0]
    own = model.generation_config.eos_token_id
    ends = [] if own is None else np.ravel(own).tolist()
    if first.single_line:
        ends += _line_breaks(llm.encoder)  # type: ignore[operator]
    pad = ends[0] if ends else 0
    ids, mask = left_pad([request.prompt for request in requests], pad, model.device)
    samplers = LogitsProcessorList([_Sampler(requests)] if first.temperature else [])
    config = GenerationConfig(
        max_new_tokens=first.max_new_tokens,
        cache_implementation="static",  # A growing cache is copied whole at every step.
        disable_compile=True,
        eos_token_id=ends or None,
        pad_token_id=pad,
    )
    # Passed as an argument, it would take whatever it leaves unset from the LLM's own defaults.
    defaults, model.generation_config = model.generation_config, config
    try:
        output: Any = model.generate(ids, attention_mask=mask, logits_processor=samplers)
    finally:
        model.generation_config = defaults
    stops = set(ends)
    return [
        row[: next((i + 1 for i, token in enumerate(row) if token in stops), None)]
        for row in output[:, ids.shape[1] :].tolist()
    ]


class _Sampler(LogitsProcessor):
    """Draws from the TOP_K likeliest tokens with each row's own generator, and bans the rest."""

    def __init__(self, requests: list[Request]) -> None:
        self.temperature = requests[0].temperature
        self.generators = [random.Random(request.seed) for request in requests]

    def __call__(self, input_ids: Tensor, scores: Float[Tensor, "batch vocabulary"]) -> Any:
        logits, tokens = scores.topk(min(TOP_K, scores.shape[-1]))
        cumulative = (logits / self.temperature).softmax(-1).cumsum(-1)
        draws = scores.new_tensor([[generator.random()] for generator in self.generators])
        chosen = tokens.gather(-1, (cumulative[:, :-1] <= draws).sum(-1, keepdim=True))
        return torch.full_like(scores, -torch.inf).scatter_(-1, chosen, 0.0)


@lru_cache(maxsize=1)
def _line_breaks(encoder: Encoder) -> tuple[int, ...]:
    vocabulary = range(len(encoder.tokenizer))
    return tuple(token for token in vocabulary if "\n" in encoder.tokenizer.decode([token]))
