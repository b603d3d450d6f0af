"""The rows of a Parquet file, or of a folder of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lemon.errors import LemonError
from lemon.files.columns import by_name
from lemon.files.row import Row


def parts(folder: Path) -> list[Path]:
    """Its data files. Writers start the names of their own, such as _SUCCESS, with _ or a dot."""
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(f for f in files if not any(name.startswith(("_", ".")) for name in f.parts))


def folder_rows(folder: Path) -> Iterator[Row]:
    """Each file is read with its own columns, and a folder named `day=3` adds one."""
    if (folder / "_delta_log").exists():
        raise LemonError("A Delta table keeps its deleted rows. Export it to Parquet.")
    for part in parts(folder):
        pairs = (name.split("=", 1) for name in part.parent.parts if "=" in name)
        partition = {unquote(name): unquote(value) for name, value in pairs}
        try:
            for row in parquet_rows(folder / part):
                yield Row(f"{part}, {row.place}", partition | row.values)
        except LemonError as error:
            raise LemonError(f"{part}: {error}") from error


def parquet_rows(path: Path) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            batches = file.iter_batches(batch_size=64)
            rows = (row for b in batches for row in zip(*map(_values, b.columns), strict=True))
            names = file.schema_arrow.names
            for number, row in enumerate(rows, 1):
                yield Row(f"row {number}", by_name(zip(names, row, strict=True)))
    except (pa.ArrowException, ValueError) as error:
        raise LemonError(f"Not a readable Parquet file: {error}") from error


def _values(column: Any) -> list[Any]:
    try:
        return column.to_pylist(maps_as_pydicts="lossy")
    except ValueError, OverflowError:  # Python's times have no nanoseconds, and end in 9999.
        return column.cast(_with_times_as_text(column.type)).to_pylist(maps_as_pydicts="lossy")


def _with_times_as_text(kind: Any) -> Any:
    import pyarrow as pa

    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_with_times_as_text(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_with_times_as_text(kind.key_type), _with_times_as_text(kind.item_type))
    if pa.types.is_nested(kind):
        return pa.large_list(_with_times_as_text(kind.value_type))
    return pa.string() if pa.types.is_temporal(kind) else kind
