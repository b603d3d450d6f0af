"""Plan a store's parts, and fill one."""

from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np

from lemon.attention.graph import Graph
from lemon.attention.replay import Exchange, replay
from lemon.context import context_length
from lemon.text import Encoded
from pipeline import store
from pipeline.catalog import LLM
from pipeline.examples import Response

MAX_RESPONSE_TOKENS = np.iinfo(np.uint16).max


@dataclass(frozen=True)
class Item:
    id: str
    prompt: list[int]
    response: Encoded


@dataclass
class Part:
    """Sources whose responses lie end to end from `start`."""

    start: int
    sources: list[list[Item]] = field(default_factory=list)
    length: int = 0


def plan(llm: LLM, responses: list[Response]) -> tuple[list[Part], dict[str, store.Entry]]:
    """Pack sources into parts of about one shard. Empty and over-long responses are left out."""
    encoder, context = llm.encoder, context_length(llm.model) or np.inf

    def fits(item: Item) -> bool:
        length = len(item.response.ids)
        return 0 < length <= MAX_RESPONSE_TOKENS and len(item.prompt) + length <= context

    parts, entries = [Part(0)], {}
    for _, group in groupby(responses, key=lambda response: response.source):
        items = [Item(r.id, encoder.prompt(r.prompt), encoder.response(r.text)) for r in group]
        if not (items := list(filter(fits, items))):
            continue
        part = parts[-1]
        if part.length and part.length + sum(len(i.response.ids) for i in items) > store.SHARD:
            parts.append(part := Part(store.shard_end(part.start + part.length)))
        part.sources.append(items)
        for item in items:
            length = len(item.response.ids)
            entries[item.id] = store.Entry(part.start + part.length, length, len(item.prompt))
            part.length += length
    return parts, entries


def fill(llm: LLM, path: Path, part: Part) -> None:
    responses: list[store.Arrays] = []
    for items in part.sources:
        graphs = replay(llm.model, [Exchange(item.prompt, item.response.ids) for item in items])
        responses += map(to_arrays, graphs, (item.response for item in items))
    store.write_part(path, part.start, responses)


def template(llm: LLM) -> store.Arrays:
    """One token's arrays. Only a forward pass tells which layers have attention."""
    return to_arrays(next(replay(llm.model, [Exchange([0], [0])])), Encoded([0], [0]))


def to_arrays(graph: Graph, response: Encoded) -> store.Arrays:
    cells, edge_weight, edge_lag, tokens = (tensor[0].cpu().numpy() for tensor in graph.tensors())
    return {
        "cells": cells.astype(np.float16),
        "edge_weight": edge_weight.astype(np.float16),
        "edge_lag": edge_lag.astype(np.uint16),
        "tokens": tokens,
        "ends": np.array(response.ends, np.int32),
    }
