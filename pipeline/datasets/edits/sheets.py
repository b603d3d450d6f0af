"""Scenes in which an answer states fields of one among several generated records."""

import json
from dataclasses import dataclass, replace
from typing import Any, Self

from pipeline.datasets.dice import Dice
from pipeline.datasets.edits.domains import Domain, flagged, recipe, value_of, varied
from pipeline.datasets.edits.layouts import BLANKS, Record, key_of, prompt_of, table, typed
from pipeline.datasets.edits.scene import Edit, Scene
from pipeline.datasets.edits.spelling import respelled
from pipeline.datasets.edits.wording import laid_out

COLUMNS = 4
"""Besides the one that names a record."""
_FORMS = (*["sentences"] * 8, "clauses", "clauses", "clauses", "list", "table", "json", "value")


@dataclass(frozen=True)
class Sheet(Scene):
    plural: str
    origin: Dice
    """The dice that made the values."""
    records: list[Record]
    """The answer is about the first. They have all the domain's fields."""
    shown: list[str]
    stated: list[str]
    label: str
    """The target's."""

    @classmethod
    def drawn(cls, origin: Dice, dice: Dice) -> Self | None:
        """The records depend on `origin` alone, and what is shown and said of them on `dice`."""
        domain = recipe().domains[plural := origin.template("domain", recipe().domains)]
        patterns = dict([domain.key]) | {label: x[0] for label, x in domain.fields.items()}
        patterns |= dict.fromkeys(domain.flags, "{yes|no}")
        drawn = (
            {label: value_of(pattern, origin.at(row, label)) for label, pattern in patterns.items()}
            for row in range(origin.one("rows", [2, 2, 3, 3, 4]))
        )
        records = list(drawn)
        if len({record[domain.key[0]] for record in records}) < len(records):
            return None
        shown = dice.shuffled("shown", [*domain.fields, *domain.flags])[:COLUMNS]
        stated = dice.shuffled("stated", shown)[: dice.one("count", [1, 1, 2, 2, 3])]
        return cls(plural, origin, records, shown, stated, dice.one("target", stated))

    def prompt(self, dice: Dice, question: str | None = None) -> Any:
        labels = [self._domain.key[0], *self.shown]
        records = [{label: record[label] for label in labels} for record in self.records]
        return prompt_of(records, self.plural, question or self._request(dice), dice)

    def response(self, dice: Dice) -> str:
        parts = [self._part(label, dice) for label in self.stated]
        own = {label: self.records[0][label] for label in (self._domain.key[0], *self.stated)}
        match self._form(dice):
            case "sentences":
                return laid_out([sentence(part) for part in parts], "en", dice)
            case "clauses":
                return sentence(listed(parts, ", and "))
            case "list":
                return "\n".join([f"About {self._subject}:", *(f"- {part}" for part in parts)])
            case "table":
                return table([own], dice)
            case "json":
                return f"```json\n{json.dumps(typed(own, dice), ensure_ascii=False)}\n```"
        return parts[0]

    def target(self, dice: Dice) -> str:
        return self._part(self.label, dice)

    def statement(self, dice: Dice) -> str:
        return sentence(self._clause(self.label, self._subject, dice))

    def absent(self, dice: Dice) -> str | None:
        hidden = [label for label in self._domain.fields if label not in self.shown]
        return f"the {dice.one('absent', hidden)} of {self._subject}" if hidden else None

    def changed(self, dice: Dice) -> Edit | None:
        if self.label in self._domain.flags:
            return None
        pattern = self._domain.fields[self.label][0]
        edit, new = varied(pattern, self.origin.at(0, self.label), dice)
        if any(new in record.values() for record in self.records):
            return None
        return Edit(edit, self, self._with({0: new}))

    def swapped(self, dice: Dice) -> Edit | None:
        row = dice.one("row", range(1, len(self.records)))
        own, other = self.records[0][self.label], self.records[row][self.label]
        if own == other or self.label in self._domain.flags:
            return None
        return Edit("field", self, self._with({0: other, row: own}))

    def negated(self, dice: Dice) -> Edit | None:
        if self.label not in self._domain.flags:
            return None
        opposite = "no" if self.records[0][self.label] == "yes" else "yes"
        return Edit("negation", self, self._with({0: opposite}))

    def withheld(self, dice: Dice) -> Edit | None:
        hidden = [label for label in list(self.records[0])[1:] if label not in self.shown]
        shown = [dice.one("filler", hidden) if x == self.label else x for x in self.shown]
        return Edit("withheld", self, replace(self, shown=shown))

    def blanked(self, dice: Dice) -> Edit:
        scene = replace(self, records=self.records[: dice.one("kept", [1, 4])])
        return Edit("blank", scene, scene._with({0: dice.one("blank", BLANKS)}))

    def code(self, dice: Dice) -> tuple[str, str]:
        request, key = dice.template("snippet", recipe().snippets), self._domain.key[0]
        fills = {
            "table": key_of(self.plural, dice),
            "key": key_of(key, dice),
            "name": self.records[0][key],
            "field": key_of(self.label, dice),
        }
        return request.format(**fills), recipe().snippets[request].format(**fills)

    @property
    def _domain(self) -> Domain:
        return recipe().domains[self.plural]

    @property
    def _subject(self) -> str:
        return self._domain.subject.format(self.records[0][self._domain.key[0]])

    @property
    def _is_thing(self) -> bool:
        return self._domain.subject != "{}"

    def _form(self, dice: Dice) -> str:
        form = dice.one("form", _FORMS)
        is_one_value = len(self.stated) == 1 and self.label in self._domain.fields
        return "sentences" if form == "value" and not is_one_value else form

    def _request(self, dice: Dice) -> str:
        form, subject = self._form(dice), self._subject
        has_flag = not self._domain.flags.keys().isdisjoint(self.stated)
        if has_flag or (form != "value" and dice.chance("overview", 0.25)):
            request = dice.template("request", recipe().overviews).format(it=subject)
        else:
            labels = listed(self.stated, " and ")
            request = dice.template("request", recipe().questions).format(it=subject, labels=labels)
        return request + {"table": " Use a table.", "json": " Reply in JSON."}.get(form, "")

    def _part(self, label: str, dice: Dice) -> str:
        value = self.records[0][label]
        match self._form(dice):
            case "table":
                return value
            case "json":
                return json.dumps(typed({label: value}, dice), ensure_ascii=False)[1:-1]
            case "list":
                return f"**{label.capitalize()}:** {respelled(value, 'en', dice)}"
            case "value":
                return respelled(value, "en", dice)
        is_named = not self._is_thing or label == self.stated[0] or dice.chance("named", 0.3)
        return self._clause(label, self._subject if is_named else "it", dice)

    def _clause(self, label: str, subject: str, dice: Dice) -> str:
        value, own = self.records[0][label], dice.at(label)
        if label in self._domain.flags:
            clause = own.one("clause", self._domain.flags[label])
            return flagged(clause, value == "yes", own).format(it=subject)
        clause = own.one("clause", self._domain.fields[label][1:])
        if subject != "it" and own.chance("plain", 0.3):
            clause = own.template("plain clause", recipe().clauses)
        value = f"**{value}**" if dice.chance("bold", 0.12) else value
        return respelled(clause.format(it=subject, label=label, x=value), "en", dice)

    def _with(self, values: dict[int, str]) -> Self:
        records = [
            record | {self.label: values.get(row, record[self.label])}
            for row, record in enumerate(self.records)
        ]
        return replace(self, records=records)


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def listed(parts: list[str], last: str) -> str:
    return last.join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
