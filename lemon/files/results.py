"""One line of results for each row, and those lines as JSONL, CSV or Parquet."""

import csv
import json
import re
import reprlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from itertools import batched
from pathlib import Path
from typing import Any

from lemon.files.columns import key
from lemon.llm.messages import as_json
from lemon.report import Report

Line = dict[str, Any]
Lines = Callable[[], Iterable[Line]]
"""A table's lines are read twice, first for its columns, so that they never all lie in memory."""

FIELDS = ("place", "error", "flagged", *(field.name for field in fields(Report)))

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def line_of(place: str, columns: Mapping[str, Any], result: Report | str) -> Line:
    """A row with an error has none of a report's fields, so it cannot pass for a clean one."""
    taken, own = {*FIELDS, *map(key, columns)}, {}
    for name, value in columns.items():
        if key(name) in FIELDS:
            while key(name) in taken:
                name = f"input_{name.strip()}"
            taken.add(key(name))
        own[name] = _jsonable(value)
    outcome = {"error": result} if isinstance(result, str) else {"error": None} | result.to_json()
    return {"place": place} | own | outcome


def write_jsonl(path: Path, lines: Lines) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines())


def write_csv(path: Path, lines: Lines) -> None:
    """Without `tokens`, which overflow a spreadsheet's cell. The BOM tells Excel the encoding."""
    names = [name for name in _types(lines()) if name != "tokens"]
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_cell, names))
        writer.writerows([_cell(line.get(name)) for name in names] for line in lines())


def write_parquet(path: Path, lines: Lines) -> None:
    """An input column that holds lists, objects or values of several types becomes text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    whole, real, text = pa.int64(), pa.float64(), pa.string()
    spans = pa.list_(pa.struct(span := {"start": whole, "end": whole, "text": text, "score": real}))
    claims = pa.list_(pa.struct(span | {"kind": text, "spans": spans, "evidence": text}))
    fixed = {"spans": spans, "tokens": spans, "claims": claims, "risk": real, "success": real}
    fixed["injections"] = pa.list_(pa.struct({"turn": whole} | span))
    simple = {(bool,): pa.bool_(), (int,): whole, (float,): real, (float, int): real}
    types = {
        name: fixed.get(name) or simple.get(tuple(sorted(found, key=str)), text)
        for name, found in _types(lines()).items()
    }
    schema = pa.schema({_text(name): kind for name, kind in types.items()})
    convert = {name: {text: _text, real: float}.get(kind, _same) for name, kind in types.items()}
    with pq.ParquetWriter(path, schema) as writer:
        for group in batched(lines(), 1024, strict=False):
            columns = [
                [None if line.get(name) is None else function(line[name]) for line in group]
                for name, function in convert.items()
            ]
            writer.write_table(pa.table(columns, schema=schema))


WRITERS = {".jsonl": write_jsonl, ".csv": write_csv, ".parquet": write_parquet}


def _types(lines: Iterable[Line]) -> dict[str, set[type]]:
    """Each column, in the order of a line, and the types of its values."""
    types = defaultdict[str, set[type]](set)
    for line in lines:
        for name, value in line.items():
            is_huge = isinstance(value, int) and abs(value) >= 2**63
            types[name] |= set() if value is None else {str if is_huge else type(value)}
    others = [name for name in types if name not in FIELDS]
    return {name: types[name] for name in (FIELDS[0], *others, *FIELDS[1:])}


def _jsonable(value: Any) -> Any:
    from pydantic_core import to_jsonable_python

    try:
        return to_jsonable_python(
            value, inf_nan_mode="null", bytes_mode="base64", serialize_unknown=True
        )
    except ValueError:  # It is nested too deeply, or has half a character in a key.
        return reprlib.repr(value)


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str | list | dict):
        return value
    text = _text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _text(value: Any) -> str:
    text = value if isinstance(value, str) else as_json(value)
    return text.encode(errors="backslashreplace").decode()


def _same(value: Any) -> Any:
    return value
