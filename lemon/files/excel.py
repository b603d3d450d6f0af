"""The rows of an .xlsx workbook."""

import warnings
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from lemon.errors import LemonError
from lemon.files.header import TITLE_LINES, Wanted, checked, table_row
from lemon.files.row import Row

MAX_UNPACKED = 500_000_000
"""In bytes. A workbook is a zip archive, and its texts are held in memory."""
FULL_CELL = 32_767

_DAMAGE = (
    BadZipFile,
    zlib.error,
    expat.ExpatError,
    SyntaxError,
    LookupError,
    TypeError,
    ValueError,
)


def sheet_rows(path: Path, wanted: Wanted, name: str | None) -> Iterator[Row]:
    """Of the sheet with that name, or else of the only visible one that has a header."""
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                raise LemonError(f"It unpacks to over {MAX_UNPACKED:,} bytes. Save it as CSV.")
        with ExitStack() as stack:
            # openpyxl gives either the results of formulas or the formulas, and both are needed.
            results, formulas = (_open(path, stack, data_only) for data_only in (True, False))
            title, names, number = _table(results, wanted, name)
            yield from _rows(results[title], formulas[title], checked(names), number)
    except LemonError:
        raise
    except _DAMAGE as error:
        raise LemonError(
            f"Not a readable .xlsx workbook ({error}). It may be damaged, have a password, "
            "or be of another format."
        ) from error


def _open(path: Path, stack: ExitStack, data_only: bool) -> Any:
    from openpyxl import load_workbook

    file = stack.enter_context(path.open("rb"))
    with warnings.catch_warnings(action="ignore"):  # They are about styles.
        book = load_workbook(file, read_only=True, data_only=data_only, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some writers state a size that would cut the table short.
    return stack.enter_context(closing(book))


def _table(book: Any, wanted: Wanted, name: str | None) -> tuple[str, list[str], int]:
    """The sheet's title, its header, and the header's row number."""
    sheets = [
        s for s in book.worksheets if s.title == name or (not name and s.sheet_state == "visible")
    ]
    if not sheets:
        raise LemonError(f"There is no sheet {name!r} among {book.sheetnames}.")
    tables, first = [], list[str]()
    for sheet in sheets:
        head = islice(sheet.iter_rows(values_only=True), TITLE_LINES)
        rows = [["" if value is None else str(value) for value in row] for row in head]
        first = first or next(filter(any, rows), [])
        if found := wanted.best((names, number) for number, names in enumerate(rows, 1)):
            tables.append((sheet.title, *found))
    if not tables:
        raise wanted.not_found(first)
    if tables[1:]:
        titles = [title for title, _, _ in tables]
        raise LemonError(f"The sheets {titles} each have a table. Choose one with --sheet.")
    return tables[0]


def _rows(results: Any, formulas: Any, header: list[str], header_row: int) -> Iterator[Row]:
    merged = _merged(results)
    above: dict[int, tuple[int, tuple[Any, str | None]]] = {}
    for number, both in enumerate(zip(results.rows, formulas.rows, strict=True), 1):
        if number <= header_row:
            continue
        cells = list(map(_cell, *both, strict=False))
        cells += [("", None)] * (len(header) - len(cells))
        for column, cell in enumerate(cells):
            if last_row := merged.get((number, column + 1)):
                above[column] = last_row, cell
            elif column in above and number <= above[column][0]:
                cells[column] = above[column][1]
        row = table_row(f"row {number}", header, [value for value, _ in cells])
        flaws = {
            name: flaw for name, (_, flaw) in zip(header, cells, strict=False) if name and flaw
        }
        yield replace(row, flaws=flaws)


def _merged(sheet: Any) -> dict[tuple[int, int], int]:
    """The last row of each merged range, by its first row and column.

    Only that first cell holds the value, and openpyxl lists no ranges when it streams a sheet.
    """
    from openpyxl.utils import range_boundaries

    ranges = {}

    def note(tag: str, attributes: dict[str, str]) -> None:
        if tag.endswith("mergeCell"):
            column, row, _, last_row = range_boundaries(attributes["ref"])
            ranges[row, column] = last_row

    parser = expat.ParserCreate()
    parser.StartElementHandler = note
    with sheet._get_source() as source:
        parser.ParseFile(source)
    return ranges


def _cell(cell: Any, written: Any) -> tuple[Any, str | None]:
    """Its value, and why that may not be the text that was typed or shown."""
    from openpyxl.utils.escape import unescape

    value, retype = cell.value, "Format the column as text, and enter it again"
    # Programs that write formulas do not compute them. They store no result, or 0.
    if written.data_type == "f" and cell.data_type == "n" and not value:
        flaw = f"is the formula {written.value!r:.40}, with no text as its result. {retype}"
        return str(written.value) if value is None else value, flaw
    if value is None:
        return "", None
    if cell.data_type == "e":
        return value, f"holds the error {value}"
    if isinstance(value, str):
        flaw = f"fills its cell ({FULL_CELL:,} characters), so it was probably cut off. Use JSONL"
        return unescape(value), flaw if len(value) == FULL_CELL else None
    if cell.is_date or cell.number_format not in ("General", "@", "0"):
        return value, f"is a date or a formatted number, stored as {value}. {retype}"
    return value, None
