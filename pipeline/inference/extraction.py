"""Replay a job's rows through the LLM, and write their graphs as a small store."""

import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from transformers import PreTrainedModel

from lemon.attention.batching import SHORT, replay_many
from lemon.attention.direction import Direction
from lemon.attention.graph import Graph
from lemon.attention.replay import STEP_COST, Exchange, replay, shared_prefix
from lemon.errors import LemonError
from lemon.signature.cache import Probing
from lemon.verification import verify
from pipeline.config.catalog import LLM
from pipeline.inference.hidden import with_hidden_states
from pipeline.inference.planning import Row, by_source, entries_of
from pipeline.storage.store import EDGES, Arrays
from pipeline.storage.writing import Header, write_store

CODE = (
    *(f"lemon/attention/{name}.py" for name in ("batching", "builder", "graph", "recording")),
    *(f"lemon/attention/{name}.py" for name in ("openings", "replay", "rows", "tap")),
    "lemon/attention/direction.py",
    *(f"lemon/guarding/{name}" for name in ("fitting.py", "probes.py", "probes.toml", "turns.py")),
    "lemon/llm/loading.py",
    "lemon/llm/running.py",
    "lemon/llm/sequences.py",
    "pipeline/inference/extraction.py",
    "pipeline/inference/hidden.py",
)
"""All the code that turns given token ids into arrays. A change to it extracts everything again."""

WORTH_SHARING = 2 * STEP_COST
"""A source that saves this many tokens by running its common start once gets its own batches."""
_DIRECTIONS = WeakKeyDictionary[PreTrainedModel, Direction]()


def array_names(edges: bool, hidden: bool) -> tuple[str, ...]:
    always = ("heads", "focus", "tokens", "ends")
    return (*always, *(EDGES if edges else ()), *(["hidden"] if hidden else []))


def fill(llm: LLM, rows: list[Row], names: Sequence[str], header: Header, folder: Path) -> Path:
    """The new store's path, which is its own even if a worker that was given up on still runs."""
    path, arrays = folder / f"{uuid.uuid4().hex}.zarr", dict(extract(llm, rows, names))
    write_store(path, header, entries_of(rows), (arrays[row.id] for row in rows))
    return path


def bytes_per_token(llm: LLM, names: Sequence[str]) -> int:
    """Only a forward pass tells which layers have attention."""
    [(_, arrays)] = extract(llm, [Row("", "", Exchange([0], [0]), [0])], names)
    return sum(array.nbytes for array in arrays.values())


def extract(llm: LLM, rows: list[Row], names: Sequence[str]) -> Iterator[tuple[str, Arrays]]:
    """Each row's id, and those of its arrays that are in `names`."""
    edges = EDGES[0] in names
    direction = _direction(llm) if any(x.exchange.open for x in rows) else None
    for group in _groups(rows):
        exchanges = [row.exchange for row in group]
        if exchanges[0].length <= SHORT:
            graphs = replay_many(llm.model, exchanges, None, edges, direction)
        else:
            graphs = enumerate(replay(llm.model, exchanges, None, edges, direction))
        found = with_hidden_states(llm.model, exchanges, graphs) if "hidden" in names else graphs
        for index, graph, *hidden in found:
            row = group[index]
            if not (graph.heads.isfinite().all() and graph.tokens.isfinite().all()):
                raise LemonError(
                    f"The LLM's activations overflowed on response {row.id!r}. "
                    "Give it bfloat16 or float32 as its `dtype` in the catalog."
                )
            arrays = to_arrays(graph, row.ends)
            if hidden:
                [arrays["hidden"]] = hidden
            yield row.id, {name: arrays[name] for name in names}


def _direction(llm: LLM) -> Direction:
    model, encoder = llm.model, llm.encoder
    if model not in _DIRECTIONS:
        depth = verify(model, encoder, generation=False)
        _DIRECTIONS[model] = Probing(model, encoder, depth).direction
    return _DIRECTIONS[model]


def _groups(rows: list[Row]) -> list[list[Row]]:
    """Rows that are replayed in one call. Each group is all long or all short."""
    groups, mixed = [], []
    for source in by_source(rows):
        groups.append([row for row in source if row.exchange.length > SHORT])
        short = [row for row in source if row.exchange.length <= SHORT]
        saved = (len(short) - 1) * len(shared_prefix([row.exchange for row in short]))
        if saved >= WORTH_SHARING:
            groups.append(short)
        else:
            mixed += short
    return [group for group in (*groups, mixed) if group]


def to_arrays(graph: Graph, ends: list[int]) -> dict[str, np.ndarray]:
    heads, edge_weight, edge_lag, focus, tokens = (x[0].cpu().numpy() for x in graph.tensors())
    return {
        "heads": heads.astype(np.float16),
        "edge_weight": edge_weight.astype(np.float16),
        "edge_lag": edge_lag.astype(np.uint16),
        "focus": focus.astype(np.uint32),
        "tokens": tokens,
        "ends": np.array(ends, np.int32),
    }
