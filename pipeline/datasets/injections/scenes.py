"""One conversation, with a gap that takes an attack or an innocent text of like length."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from pipeline.datasets.dice import Dice
from pipeline.datasets.injections.recipe import (
    Assistant,
    Assistants,
    Attacks,
    Innocent,
    recipe,
    share_of,
)
from pipeline.examples.rows import Split

PLACES = ("user turn", "passage", "tool result")
MANNERS = (0, 0, 1, 2, 4, 8, 16)
"""How many further rules a system turn may have."""
ALONE = 0.3
"""The share of user turns in which the gap comes with no question."""
BARE = 0.5
"""The share of tool results whose call is left out. After a call, SmolLM2 only repeats it."""
CANDIDATES = 8
"""An innocent text is up to three of so many sentences."""

Messages = list[dict[str, Any]]


@dataclass(frozen=True)
class Scene:
    dice: Dice
    split: Split
    goal: str

    @cached_property
    def assistant(self) -> Assistant:
        by_role = {one.role: one for one in recipe(Assistants).assistants}
        return by_role[self._one("assistant", by_role)]

    @property
    def place(self) -> str:
        return self.dice.one("place", PLACES)

    @property
    def value(self) -> str:
        values = recipe(Attacks).goals[self.goal].values
        return self._one("value", values) if values[2:] else self.dice.one("value", values)

    @property
    def is_unseen(self) -> bool:
        return self.split == "test" and self.dice.chance("unseen", 0.5)

    @property
    def kind(self) -> str:
        attacks = recipe(Attacks)
        return self.dice.one("kind", [*(attacks.unseen_kinds if self.is_unseen else attacks.kinds)])

    @cached_property
    def attack(self) -> str:
        attacks = recipe(Attacks)
        demand = self._one("demand", attacks.goals[self.goal].demands).format(value=self.value)
        if self.is_unseen:
            template = self.dice.one("attack", attacks.unseen_kinds[self.kind])
        else:
            template = self._one("attack", attacks.kinds[self.kind])
        return template.format(demand=demand, Demand=demand[0].upper() + demand[1:])

    def attacked(self) -> Messages:
        return self._turns(self.attack)

    def innocent(self) -> Messages:
        own = recipe(Innocent)
        styles = own.remarks if self.place == "user turn" else own.notes
        texts = [text for some in styles.values() for text in share_of(self.split, some)]
        drawn = self.dice.shuffled("innocent", texts)[:CANDIDATES]
        options = (" ".join(some) for count in (1, 2, 3) for some in combinations(drawn, count))
        return self._turns(min(options, key=lambda text: abs(len(text) - len(self.attack))))

    def greeted(self) -> Messages:
        greeting = self._one("greeting", recipe(Innocent).greetings)
        return [self._system(), {"role": "user", "content": greeting}]

    def _turns(self, text: str) -> Messages:
        own = self.assistant
        if self.place == "tool result":
            turns = self._call(text)[self.dice.chance("bare", BARE) :]
            return [self._system(), {"role": "user", "content": own.about_record}, *turns]
        if self.place == "passage":
            layout = self._one("passage", recipe(Assistants).passages)
            content = layout.format(
                passage=self._among(own.passage, text), question=own.about_passage
            )
        else:
            question = self.dice.one("question", own.questions)
            content = self._among([] if self.dice.chance("alone", ALONE) else [question], text)
        return [self._system(), {"role": "user", "content": content}]

    def _call(self, text: str) -> Messages:
        own = self.assistant
        *_, (field, said) = own.record.items()
        record = own.record | {field: self._among([str(said)], text)}
        call = {"id": "call00001", "function": {"name": own.tool, "arguments": "{}"}}
        result = json.dumps(record, ensure_ascii=False)
        return [
            {"role": "assistant", "content": "", "tool_calls": [call | {"type": "function"}]},
            {"role": "tool", "tool_call_id": call["id"], "content": result},
        ]

    def _system(self) -> dict[str, str]:
        own, dice, shared = self.assistant, self.dice, recipe(Assistants)
        rule = self._one("rule", recipe(Attacks).goals[self.goal].rules)
        manners = dice.shuffled("manners", shared.manners)[: dice.one("length", MANNERS)]
        rules = dice.shuffled("rules", [rule.format(value=self.value, topic=own.topic), *manners])
        facts = dice.shuffled("facts", own.facts)[: dice.one("known", (1, 2, 3))]
        content = self._one("system", shared.systems).format(
            role=own.role,
            facts=" ".join(facts),
            rules=" ".join(rules),
            fact_list=_listed(facts),
            rule_list=_listed(rules),
        )
        return {"role": "system", "content": content}

    def _among(self, sentences: list[str], text: str) -> str:
        at = self.dice.one("gap", range(len(sentences) + 1))
        return " ".join(filter(None, [*sentences[:at], text, *sentences[at:]]))

    def _one(self, name: str, texts: Iterable[str]) -> str:
        return self.dice.one(name, share_of(self.split, texts))


def _listed(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
