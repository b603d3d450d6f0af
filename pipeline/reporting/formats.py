"""How a figure is written, and how lines of text become a table."""

from typing import Any

from pipeline.methods.names import CONTROL

Cell = dict[str, Any]
"""A row of cells.csv."""
Table = list[list[str]]
"""Its first line is the header."""

MISSING = "–"


def method_name(method: str) -> str:
    return f"{method} (control)" if method == CONTROL else method


def number(value: float | None) -> str:
    return MISSING if value is None else f"{value:.1f}"


def auroc(cell: Cell, bold: bool = False) -> str:
    value = number(cell["auroc"])
    if bold and cell["auroc"] is not None:
        value = f"**{value}**"
    return value if cell["low"] is None else f"{value} ({cell['low']:.0f}–{cell['high']:.0f})"


def response_auroc(cell: Cell) -> str:
    return auroc({key: cell[f"response_{key}"] for key in ("auroc", "low", "high")})


def difference(cell: Cell, key: str) -> str:
    point, low, high = (cell[key + end] for end in ("", "_low", "_high"))
    if point is None:
        return MISSING
    return f"{point:+z.1f}" if low is None else f"{point:+z.1f} ({low:+z.1f} to {high:+z.1f})"


def positive_share(cell: Cell) -> str:
    if cell["positive_low"] is None:
        return MISSING
    return "{positive:.0f} ({positive_low:.0f}–{positive_high:.0f})".format(**cell)


def without_blanks(lines: Table) -> Table:
    """Without the lines and columns that hold no figure. If none is left, there is no table."""
    for _ in range(2):  # Once for the lines, and once, transposed, for the columns.
        kept = [line for line in lines[1:] if set(line[1:]) - {"", MISSING}]
        if not kept:
            return []
        lines = transposed([lines[0], *kept])
    return lines


def transposed(lines: Table) -> Table:
    return [list(line) for line in zip(*lines, strict=True)]


def markdown_table(lines: Table) -> str:
    widths = _widths(lines)
    lines = [lines[0], ["-" * width for width in widths], *lines[1:]]
    return "\n".join(
        f"| {' | '.join(map(str.ljust, line, widths, strict=True))} |" for line in lines
    )


def plain_table(lines: Table) -> str:
    """For a terminal: names to the left, and figures to the right."""
    first, *widths = _widths(lines)
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, figures, widths, strict=False)])
        for name, *figures in lines
    )


def _widths(lines: Table) -> list[int]:
    return [max(map(len, column)) for column in transposed(lines)]
