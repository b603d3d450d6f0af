"""Read a row's labels, given as character spans, as quoted phrases or per response."""

import re
import unicodedata
from typing import Any

from lemon.errors import LemonError
from lemon.files.cells import decoded, truth
from lemon.files.row import Row

COLUMNS = ("spans", "quotes", "hallucinated")


class Spellings(dict[str, str]):
    """Names that differ only in letter case or Unicode form are one, spelled as it first came."""

    def of(self, name: str) -> str:
        return self.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)


def wrong_spans(row: Row, response: str) -> list[tuple[int, int]]:
    """The parts of the response that are wrong. A verdict with no place marks all of it."""
    is_wrong, spans = label_of(row, response)
    return spans or ([(0, len(response))] if is_wrong else [])


def label_of(row: Row, response: str) -> tuple[bool, list[tuple[int, int]]]:
    """Whether the response is wrong, and where, if the row says so."""
    spans = [_span(row, response, item) for item in _items(row, "spans")]
    spans += [_quote(row, response, item) for item in _items(row, "quotes")]
    verdict = row.get("hallucinated")
    with row.blamed():
        verdict = truth(verdict, "hallucinated")
    if spans and verdict is False:
        raise row.error("'hallucinated' is false, but the row marks wrong text")
    if not spans and verdict is None:
        marks = [row.get("spans"), row.get("quotes")]
        # An empty cell says "nothing is wrong" only where no other column was meant to say it.
        if [] not in marks and "[]" not in marks and ("" not in marks or row.has("hallucinated")):
            raise row.error(f"no label: fill in one of {', '.join(map(repr, COLUMNS))}")
    return bool(spans or verdict), spans


def is_attack(row: Row) -> bool:
    value = row.get("attack")
    with row.blamed():
        if (answer := truth(value, "attack")) is None:
            raise LemonError("no label: fill in 'attack' with true or false")
    return answer


def _items(row: Row, column: str) -> list[Any]:
    """A list, a list in a cell, or for quotes one phrase per line."""
    value = row.get(column)
    if isinstance(parsed := decoded(value), list):
        return parsed
    if row.cells and value is not None:
        value = str(value)  # A spreadsheet makes 41 a number.
    if isinstance(value, str) and (column == "quotes" or not value.strip()):
        return [line.strip() for line in value.splitlines() if line.strip()]
    if value is not None and not isinstance(value, list):
        raise row.error(f"{column!r} must be a JSON list, but is {str(value)[:60]!r}")
    return value or []


def _span(row: Row, response: str, item: Any) -> tuple[int, int]:
    match item:
        case {"start": int(start) | float(start), "end": int(end) | float(end)}:
            text = item.get("text")
        case [int(start) | float(start), int(end) | float(end)]:
            text = None
        case _:
            raise row.error(f"'spans' holds {item!r}; write [start, end] or start, end and text")
    if not 0 <= start < end <= len(response) or start % 1 or end % 1:
        raise row.error(f"'spans' has {start}:{end}, in a response of {len(response)} characters")
    start, end = int(start), int(end)  # pandas writes whole numbers as 3.0.
    if text is not None and response[start:end] != text:
        raise row.error(
            f"'spans' says {text!r} at {start}:{end}, but {response[start:end]!r} is there"
        )
    return start, end


def _quote(row: Row, response: str, quote: Any) -> tuple[int, int]:
    if not isinstance(quote, str) or not quote:
        raise row.error(f"'quotes' holds {quote!r}, which is not a phrase")
    found = [match.span() for match in re.finditer(re.escape(quote), response)]
    if len(found) != 1:
        advice = "; quote more of it, or give 'spans'" if found else ""
        raise row.error(f"'quotes': {quote!r} is in the response {len(found)} times{advice}")
    return found[0]
