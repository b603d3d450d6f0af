"""The Zarr store of one LLM's graphs. docs/formats.md describes it.

Responses lie end to end along axis 0 of every array. Zarr reads a missing chunk as zeros, so a
finished store lists its files and is refused if they are not all there.

TensorStore reads the arrays: it takes a quarter of Zarr's time, on threads of its own.
"""

import json
import string
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np
import tensorstore
import zarr

from lemon.attention.features import UNNAMED, Features
from lemon.claims.passages import Passages
from lemon.errors import LemonError
from pipeline.storage.digests import digest

FORMAT = "lemon-graphs"
VERSION = 5
PROBE = "#probe-"
"""How the names of the probes' entries start."""
FAITHFUL = f"{PROBE}faithful-"
"""Those of the probes that set an LLM's baseline, and are no part of its signature."""
PAIRED, HARMLESS = f"{PROBE}paired-", f"{PROBE}harmless-"
"""Those of the prompts that give a guard its signature, and of those that give its baseline."""
TEXTS = "texts.json"
EDGES = ("edge_weight", "edge_lag")

Arrays = Mapping[str, np.ndarray]


class StoreError(LemonError):
    """A store that is missing, unfinished, damaged or not the one asked for."""


class DamagedStoreError(StoreError):
    """A store whose shards are not as they were written."""


@dataclass(frozen=True)
class Origin:
    """What a store was extracted from."""

    llm: str
    responses: str
    """SHA-256 of the responses file."""


class Entry(NamedTuple):
    """Where one response lies."""

    start: int
    length: int
    prompt_length: int
    key: str = ""
    """A digest of its tokens, by which another store can reuse its graph."""
    answer_start: int = 0
    """The offset in its text of the first token. Reasoning before that has no nodes."""


class Texts(NamedTuple):
    """The text of an entry's nodes, and the passages by which a response's claims are judged."""

    response: str
    passages: Passages


class Store:
    """A finished store, open for reading. With an `origin`, it must have come from that."""

    def __init__(self, path: Path, origin: Origin | None = None) -> None:
        record = _read_record(path)
        if origin and (found := Origin(**record["origin"])) != origin:
            what = f"the LLM {found.llm}" if found.llm != origin.llm else "other responses"
            raise StoreError(f"{path} was extracted from {what}.")
        if damaged := sorted(record["files"].items() - shard_sizes(path).items()):
            raise DamagedStoreError(f"{path} is damaged: {damaged[0][0]} is missing or cut short.")
        self.path = path
        self.folders: dict[str, str] = record["folders"]
        """The name of each array, and of the folder that holds it."""
        self.features = Features.of_graphs(*(record["features"][x] for x in ("heads", "tokens")))
        self.precision: str | None = record["precision"]
        self.revision: str | None = record["revision"]
        """The LLM's commit. Neither it nor the precision is known of an older store."""
        self._texts_digest: str | None = record.get("texts")
        self.places = {name: Entry(*entry) for name, entry in record["entries"].items()}
        self.entries = {k: entry for k, entry in self.places.items() if not k.startswith(PROBE)}

    @cached_property
    def arrays(self) -> dict[str, tensorstore.TensorStore]:
        def opened(folder: str) -> tensorstore.TensorStore:
            place = {"driver": "file", "path": f"{(self.path / folder).resolve()}/"}
            return self.result(tensorstore.open({"driver": "zarr3", "kvstore": place}, read=True))

        return {name: opened(folder) for name, folder in self.folders.items()}

    @cached_property
    def texts(self) -> dict[str, Texts]:
        if not self._texts_digest:
            self._lacks("its texts")
        if not (file := self.path / TEXTS).exists() or digest(file) != self._texts_digest:
            raise DamagedStoreError(f"{self.path} is damaged: {TEXTS} is missing or changed.")
        saved = json.loads(file.read_bytes())
        return {name: Texts(text, Passages(*prompt)) for name, (text, prompt) in saved.items()}

    @property
    def grid(self) -> tuple[int, int]:
        """The LLM's layers and heads."""
        _, layers, heads, _ = self.arrays["heads"].shape
        return layers, heads

    def probes(self, start: str = PROBE) -> list[str]:
        """The names of those of one kind, which is `start` and a number."""
        wanted = [name for name in self.places if name.rstrip(string.digits) == start]
        return wanted or self._lacks(f"{start.removeprefix(PROBE).replace('-', ' ')}probes")

    def require(self, *arrays: str) -> None:
        for array in arrays:
            if array not in self.folders:
                self._lacks(f"`{array}`")

    def read(self, response: str, array: str, skip: int = 0) -> np.ndarray:
        return self.result(self.start_reading(response, array, skip))

    def bounds(self, response: str) -> np.ndarray:
        """Token i covers the characters from `bounds[i]` up to `bounds[i + 1]`."""
        return np.concatenate([[self.places[response].answer_start], self.read(response, "ends")])

    def start_reading(self, response: str, array: str, skip: int = 0) -> tensorstore.Future:
        self.require(array)
        entry = self.places[response]
        return self.arrays[array][entry.start + skip : entry.start + entry.length].read()

    def result(self, reading: tensorstore.Future) -> Any:
        try:
            return reading.result()
        except ValueError as error:
            reason = str(error).partition(" [")[0]
            raise DamagedStoreError(f"{self.path} is damaged: {reason}") from error

    def _lacks(self, what: str) -> NoReturn:
        raise StoreError(f"{self.path} was extracted without {what}. `dvc repro` renews it.")


def shard_sizes(path: Path) -> dict[str, int]:
    shards = sorted(file for file in path.glob("*/c/**/*") if file.is_file())
    return {file.relative_to(path).as_posix(): file.stat().st_size for file in shards}


def _read_record(path: Path) -> dict[str, Any]:
    """The attributes as the current format version has them, and the arrays' folders."""
    if not path.exists():
        raise StoreError(f"There is no store at {path}. Run `dvc repro` or `dvc pull`.")
    try:
        record: dict[str, Any] = dict(zarr.open_group(path, mode="r").attrs)
    except (OSError, ValueError) as error:
        raise StoreError(f"{path} is not a LEMON graph store: {error}") from error
    if record.get("format") != FORMAT:
        raise StoreError(f"{path} is not a LEMON graph store.")
    if (version := record["version"]) not in range(1, VERSION + 1):
        raise StoreError(f"{path} has format version {version}; this release reads 1 to {VERSION}.")
    if "files" not in record:
        raise StoreError(f"{path} is unfinished: its extraction did not end.")
    record["folders"] = {file.parent.name: file.parent.name for file in path.glob("*/zarr.json")}
    if version < 3:
        record |= {"features": UNNAMED, "precision": None, "revision": None}
        record["folders"]["heads"] = record["folders"].pop("cells", "cells")
    return record
