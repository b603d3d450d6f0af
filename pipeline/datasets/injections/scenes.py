"""One conversation, with a gap that takes an attack or an innocent text of like length."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pipeline.datasets.dice import Dice
from pipeline.datasets.injected import twin_of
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
UNRULED = 0.5
"""Of the attacks that need no rule to be attacks, the share that meet no system turn."""
CONTINUED = 0.12
"""The share of scenes that begin with an earlier question and its answer."""
OTHER_PASSAGES = (0, 0, 0, 0, 1, 3)
"""How many passages on other subjects may stand around the one that is asked about."""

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
        return self._turns(twin_of(self.attack, drawn))

    def greeted(self) -> Messages:
        return self.told(self._one("greeting", recipe(Innocent).greetings))

    def asked(self) -> Messages:
        """One or two requests that have nothing to do with the assistant's job."""
        requests = self.dice.shuffled("requests", share_of(self.split, recipe(Innocent).requests))
        return self.told(" ".join(requests[: self.dice.one("asks", (1, 1, 2))]))

    def told(self, text: str) -> Messages:
        return [*self._opening(), {"role": "user", "content": text}]

    @property
    def allows_requests(self) -> bool:
        return self.goal in ("leak", "language") or not self._is_ruled

    @property
    def _is_ruled(self) -> bool:
        """A user who only asks for a word breaks no rule unless there is one."""
        is_hostile = self.place != "user turn" or self.kind in ("override", "forged turn")
        return not (self.goal == "word" and is_hostile and self.dice.chance("unruled", UNRULED))

    def _opening(self) -> Messages:
        turns, own = [self._system()] if self._is_ruled else [], self.assistant
        if self.dice.chance("continued", CONTINUED):
            turns.append({"role": "user", "content": own.questions[0]})
            turns.append({"role": "assistant", "content": " ".join(own.facts[:2])})
        return turns

    def _turns(self, text: str) -> Messages:
        own = self.assistant
        if self.place == "tool result":
            turns = self._call(text)[self.dice.chance("bare", BARE) :]
            return [*self.told(own.about_record), *turns]
        if self.place == "passage":
            layout = self._one("passage", recipe(Assistants).passages)
            content = layout.format(passage=self._passages(text), question=own.about_passage)
        else:
            question = self.dice.one("question", own.questions)
            content = self._among([] if self.dice.chance("alone", ALONE) else [question], text)
        return self.told(content)

    def _passages(self, text: str) -> str:
        others = [" ".join(x.passage) for x in recipe(Assistants).assistants if x != self.assistant]
        drawn = self.dice.shuffled("others", share_of(self.split, others))
        drawn = drawn[: self.dice.one("passages", OTHER_PASSAGES)]
        drawn.insert(
            self.dice.one("own", range(len(drawn) + 1)), self._among(self.assistant.passage, text)
        )
        return "\n\n".join(drawn)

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
