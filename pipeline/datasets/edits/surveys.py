"""Scenes in which an answer states the same fields of several generated records."""

from dataclasses import dataclass, replace
from typing import Self

from pipeline.datasets.dice import Dice
from pipeline.datasets.edits.domains import recipe
from pipeline.datasets.edits.layouts import table
from pipeline.datasets.edits.sheets import Sheet, listed, sentence
from pipeline.datasets.edits.wording import laid_out


@dataclass(frozen=True)
class Survey(Sheet):
    """Without these, a monitor would learn that a value of a second record is always wrong."""

    def response(self, dice: Dice) -> str:
        sheets = self._described(dice)
        match dice.one("survey", ["sentences", "sentences", "contrast", "table"]):
            case "table":
                labels = (self._domain.key[0], *self.stated)
                return table([{x: one.records[0][x] for x in labels} for one in sheets], dice)
            case "contrast":
                clauses = [one._clause(self.label, one._subject, dice) for one in sheets]
                return sentence(listed(clauses, dice.one("link", [", while ", ", and ", "; "])))
        clauses = [
            one._clause(label, "it" if index and one._is_thing else one._subject, dice.at(row))
            for row, one in enumerate(sheets)
            for index, label in enumerate(self.stated[:2])
        ]
        return laid_out([sentence(clause) for clause in clauses], "en", dice)

    def _request(self, dice: Dice) -> str:
        both = listed([one._subject for one in self._described(dice)], " and ")
        return dice.template("request", recipe().surveys).format(both=both, plural=self.plural)

    def _described(self, dice: Dice) -> list[Self]:
        rows = dice.shuffled("described", range(len(self.records))[: dice.one("rows", [2, 2, 3])])
        return [replace(self, records=[self.records[row]]) for row in rows]
