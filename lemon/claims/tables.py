"""Find the rows of Markdown and delimited tables in a prompt."""

import csv
import re

MOST_PIECES = 8
"""Of one row. Passages end with sentences, so a row that holds some comes as several lines."""

_RULE = re.compile(r"\|?(?: *+:?-++:? *+\|)++(?: *+:?-++:? *+)?")
_HEADING = re.compile(r"(?=.*[^\W\d_])[^:=.?!{}]{1,40}")
_FEWEST_COLUMNS = {"|": 2, "\t": 2, ";": 3, ",": 3}


def read_tables(text: str) -> tuple[list[dict[str, str]], str]:
    """Each row by its headings, and the other lines.

    A table starts above a Markdown rule or at a line of short headings. It goes on while its
    lines have its separator.
    """
    rows, rest, lines = [], list[str](), text.splitlines()
    header, separator, pieces = list[str](), ",", list[str]()
    start = 0
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if _RULE.fullmatch(line):
            continue
        if _RULE.fullmatch(following):
            header, separator, pieces, start = _cells(line, "|"), "|", [], len(rest)
        elif header and (row := _row([line, " ".join([*pieces, line])], separator, header)):
            rows.append(row)
            rest[start:], pieces = [], []
            continue
        elif header and len(pieces) < MOST_PIECES and (pieces or separator in line):
            pieces.append(line)
        else:
            (header, separator), pieces, start = _header(line), [], len(rest)
        rest.append(line)
    return rows, "\n".join(rest)


def _row(choices: list[str], separator: str, header: list[str]) -> dict[str, str]:
    for cells in (_cells(line, separator) for line in choices if separator in line):
        if separator == "\t":  # A passage has lost the tabs at its end.
            cells += [""] * (len(header) - len(cells))
        if len(cells) == len(header):
            return dict(zip(header, cells, strict=True))
    return {}


def _header(line: str) -> tuple[list[str], str]:
    line = line.partition(": ")[2] or line
    for separator, fewest in _FEWEST_COLUMNS.items():
        cells = _cells(line, separator) if separator in line else []
        if len(cells) >= fewest and all(map(_HEADING.fullmatch, cells)):
            return cells, separator
    return [], ","


def _cells(line: str, separator: str) -> list[str]:
    line = line.strip(" ").removeprefix("|").removesuffix("|")
    [cells] = csv.reader([line], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in cells]
