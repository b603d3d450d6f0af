"""Find a table's header below any title rows, and put its names to the cells."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from lemon.errors import LemonError
from lemon.files.cells import is_blank
from lemon.files.columns import ENVELOPES, Columns, key
from lemon.files.row import Row

TITLE_LINES = 20
"""How far down a table its header may be."""


class Wanted(NamedTuple):
    """A header has the `required` names or, if there are none, a name for the prompt."""

    required: Sequence[str]
    columns: Columns

    def best[T](self, candidates: Iterable[tuple[list[str], T]]) -> tuple[list[str], T] | None:
        """The first with the most known names, as a title may be a word such as "Input"."""
        headers = [candidate for candidate in candidates if self._fits(candidate[0])]
        return max(headers, key=lambda h: sum(map(self._is_known, h[0])), default=None)

    def not_found(self, first: object) -> LemonError:
        wanted = " and ".join(self.required) or "a prompt column"
        advice = "" if self.required else " Name it with --columns prompt=NAME (or `columns`)."
        return LemonError(
            f"Found no header with {wanted} in the first {TITLE_LINES} lines, "
            f"which start with {first!r:.200}.{advice}"
        )

    def _fits(self, names: list[str]) -> bool:
        if self.required:
            return set(self.required) <= set(map(key, names))
        holders = {
            *ENVELOPES,
            *(path.partition(".")[0] for path in self.columns.named if "." in path),
        }
        return any(self.columns.is_prompt(name) or key(name) in holders for name in names)

    def _is_known(self, name: str) -> bool:
        return self.columns.role(name) is not None


def checked(names: list[str]) -> list[str]:
    counts = Counter(name.strip().casefold() for name in names if name.strip())
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise LemonError(f"{repeated[0]!r} names two columns.")
    return [name.strip() for name in names]


def table_row(place: str, header: list[str], cells: Sequence[Any], advice: str = "") -> Row:
    """A blank row for blank cells, and for the header where joined files repeat it."""
    texts = [str(cell).removeprefix("\ufeff").strip() for cell in cells]
    if texts == header or not any(texts):
        return Row(place, {})
    names, problem = header + [""] * len(cells), None
    labels = next(i for i, name in enumerate(header) if name) - 1
    if labels >= 0 and any(texts[labels : labels + 1]) and "index" not in header:
        names[labels] = "index"  # pandas and R write their row labels under no name.
    pairs = list(zip(names, cells, strict=False))
    if missing := [name for name in header[len(cells) :] if name]:
        problem = f"The row ends before {missing[0]!r}."
    elif stray := [cell for name, cell in pairs if not name and not is_blank(cell)]:
        problem = f"{stray[0]!r:.40} stands under no column name.{advice}"
    return Row(place, {name: cell for name, cell in pairs if name}, problem=problem, cells=True)
