"""Random choices that have names, so that none depends on the choices made before it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

from pipeline.examples.rows import draw


@dataclass(frozen=True)
class Dice:
    """The same key and name always give the same choice."""

    key: str
    testing: bool = False
    """Whether `template` takes the test's own templates."""

    def at(self, *names: object) -> Self:
        """Dice for a part, whose choices are independent of these."""
        return replace(self, key="/".join(map(str, (self.key, *names))))

    def chance(self, name: str, share: float) -> bool:
        return draw(self.key, name) < share

    def one[Item](self, name: str, items: Sequence[Item]) -> Item:
        return items[int(draw(self.key, name) * len(items))]

    def shuffled[Item](self, name: str, items: Iterable[Item]) -> list[Item]:
        return sorted(items, key=lambda item: draw(self.key, name, str(item)))

    def templates(self, items: Iterable[str]) -> list[str]:
        """A quarter of a list is the test's alone, and the test gets no others."""
        return _divided(tuple(items))[self.testing]

    def template(self, name: str, items: Iterable[str]) -> str:
        return self.one(name, self.templates(items))


@cache
def _divided(templates: tuple[str, ...]) -> tuple[list[str], list[str]]:
    order, kept = Dice("templates").shuffled("test", templates), max(1, len(templates) // 4)
    return order[kept:], order[:kept]
