"""Score the rows of a file, many at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from lemon.errors import LemonError
from lemon.files.columns import ColumnError
from lemon.files.record import Record
from lemon.files.row import Row
from lemon.report import Report

if TYPE_CHECKING:
    from lemon.monitored import Monitored

CHUNK_ROWS = 128
CHUNK_CHARACTERS = 100_000
"""Rows are printed when their chunk is done, so long ones make small chunks."""


@dataclass(frozen=True)
class Reading:
    """How a job reads its rows."""

    answered: bool
    """False for a monitor that scores prompts."""
    template_options: dict[str, Any]
    """For rows that do not set them themselves."""

    def record(self, row: Row) -> Record | str:
        """The row's record, or why it has none. Columns that are ambiguous stop the job."""
        try:
            record = row.record(self.answered)
        except ColumnError:
            raise
        except LemonError as error:
            return str(error.__cause__)
        options = self.template_options | record.conversation.template_options
        return record._replace(conversation=replace(record.conversation, template_options=options))

    def survey(self, rows: Iterable[Row]) -> tuple[int, list[str]]:
        """How many rows there are, and the columns that are read, as ROLE=NAME.

        It reads every row, so that a wrong file is refused before any work is spent on it.
        """
        count, read, first_error = 0, set[str](), None
        for row in rows:
            count += 1
            if isinstance(record := self.record(row), str):
                first_error = first_error or row.error(record)
            else:
                names = row.values.keys() - row.others(self.answered).keys()
                read |= {f"{row.columns.role(name)}={name}" for name in names}
        if first_error and not read:
            raise LemonError(f"{first_error}{' No other row can be read either.' * (count > 1)}")
        return count, sorted(read)


def scored(
    monitored: "Monitored", rows: Iterable[Row], reading: Reading
) -> Iterator[tuple[Row, Report | str]]:
    """Each row in order, with its report or with the reason that it has none."""
    for chunk in _chunks(rows):
        records = list(map(reading.record, chunk))
        results = iter(_results(monitored, [r for r in records if isinstance(r, Record)]))
        for row, record in zip(chunk, records, strict=True):
            yield row, record if isinstance(record, str) else next(results)


def _results(monitored: "Monitored", records: list[Record]) -> list[Report | str]:
    from torch import OutOfMemoryError

    if not records:
        return []
    responses = [record.response for record in records if record.response is not None]
    try:
        return [*monitored.score([record.conversation for record in records], responses or None)]
    except LemonError as error:
        index = error.index
        cause = str(error if index is None else error.__cause__)
    except OutOfMemoryError:  # Otherwise a job would stop at this row each time that it resumes.
        index, cause = None, "The GPU ran out of memory, even for this row alone."
    if index is not None:
        results = _results(monitored, records[:index] + records[index + 1 :])
        return [*results[:index], cause, *results[index:]]
    # An error from the LLM's own work, such as an overflow, names no row.
    return [x for one in records for x in _results(monitored, [one])] if records[1:] else [cause]


def _chunks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    chunk, characters = list[Row](), 0
    for row in rows:
        chunk.append(row)
        characters += len(str(row.values))
        if len(chunk) == CHUNK_ROWS or characters >= CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
