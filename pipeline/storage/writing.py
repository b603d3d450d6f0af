"""Write a store, one shard at a time."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import zarr
from zarr.codecs import BloscCodec, Crc32cCodec

from lemon.attention.features import BUILT
from pipeline.storage.digests import digest
from pipeline.storage.store import FORMAT, TEXTS, VERSION, Arrays, Entry, Origin, Texts, shard_sizes

CHUNK = 32
"""Well under a response, as whole chunks are decompressed."""
SHARD = 4096


class Header(NamedTuple):
    """What a store says of how it was made."""

    origin: Origin
    precision: str
    revision: str | None
    texts: Mapping[str, Texts] | None = None
    """Of the entries that are responses."""


def write_store(
    path: Path, header: Header, entries: Mapping[str, Entry], responses: Iterable[Arrays]
) -> None:
    """`responses` has the arrays of each of the `entries`, in the order in which they lie."""
    group, size = zarr.create_group(path, overwrite=True), sum(e.length for e in entries.values())
    arrays: dict[str, zarr.Array] = {}
    for number, shard in enumerate(_shards(responses)):
        for name, rows in shard.items():
            if name not in arrays:
                arrays[name] = _create_array(group, name, rows, size)
            arrays[name][number * SHARD : number * SHARD + len(rows)] = rows
    if header.texts:
        (path / TEXTS).write_text(json.dumps(header.texts))
    group.update_attributes(
        {
            "format": FORMAT,
            "version": VERSION,
            "origin": asdict(header.origin),
            "precision": header.precision,
            "revision": header.revision,
            "features": BUILT.model_dump(include={"heads", "tokens"}),
            "entries": {name: list(entry) for name, entry in entries.items()},
            "texts": digest(path / TEXTS) if header.texts else None,
            "files": shard_sizes(path),
        }
    )


def _create_array(group: zarr.Group, name: str, like: np.ndarray, size: int) -> zarr.Array:
    row = like.shape[1:]
    return group.create_array(
        name,
        shape=(size, *row),
        dtype=like.dtype,
        chunks=(CHUNK, *row),
        shards=(SHARD, *row),
        compressors=[BloscCodec(cname="lz4", clevel=1, shuffle="bitshuffle"), Crc32cCodec()],
    )


def _shards(responses: Iterable[Arrays]) -> Iterator[Arrays]:
    """The same tokens in runs of SHARD, since writing part of a shard rewrites all of it."""
    held, length = list[Arrays](), 0
    for arrays in responses:
        held.append(arrays)
        length += len(arrays["ends"])
        while length >= SHARD:
            joined = _join(held)
            yield {name: rows[:SHARD] for name, rows in joined.items()}
            held, length = [{name: rows[SHARD:] for name, rows in joined.items()}], length - SHARD
    if length:
        yield _join(held)


def _join(responses: list[Arrays]) -> Arrays:
    return {name: np.concatenate([arrays[name] for arrays in responses]) for name in responses[0]}
