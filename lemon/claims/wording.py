"""What the text alone says of a claim's words. docs/method.md defines each feature."""

from functools import cached_property
from typing import Any

import numpy as np

from lemon.claims.fields import unescaped
from lemon.claims.passages import split_question
from lemon.claims.records import FILING, Records
from lemon.claims.slots import SLOT, Slots
from lemon.claims.words import DENIAL, WORD, key, places_of

SHAPE = ("number", "capital", "first", "length", "denial")
PRESENCE = ("given", "stem", "pair", "rarity", "said")
COMPANY = ("beside", "near", "after", "within")
PLACE = ("jump", "denied_before", "denied_after", "denied_within")
QUESTION = ("asked", "answers", "answerable")
BEHIND = tuple(f"{name}_{other}" for other in ("rival", "best") for name in COMPANY)
PLACED = (*SHAPE, *PRESENCE, *QUESTION, *COMPANY, *BEHIND, *PLACE)
WORDING = (*PLACED, *SLOT, *FILING)

STEM = 5
BESIDE, NEAR, AFTER = 3, 15, 25
"""In words: the distances over which each kind of closeness falls to 1/e."""
MOST_PLACES = 64
"""Only so many places of a word are compared, so that a long prompt costs little more."""


class Vocabulary:
    """Where each word lies in a prompt, apart from its question, which supports nothing.

    It is given the claims of one response in their order, because each may lean on the last.
    """

    def __init__(self, passages: list[str]) -> None:
        passages, self.asked = list(map(unescaped, passages)), set[str]()
        self.records = Records("\n".join(passages))
        for index in reversed(range(len(passages))):
            stated, question = split_question(passages[index])
            if question:
                passages[index] = stated
                self.asked = {key(word)[:STEM] for word in WORD.findall(question)}
                break
        written = [WORD.findall(text) for text in passages]
        self.words = [key(word) for passage in written for word in passage]
        capitals = [i > 0 and x[0].isupper() for one in written for i, x in enumerate(one)]
        self.slots = Slots(self.words, capitals)
        self.passage = np.repeat(np.arange(len(written)), np.array([*map(len, written)], int))
        self.given, self.pairs = set(self.words), set(zip(self.words, self.words[1:], strict=False))
        self.places = places_of(word[:STEM] for word in self.words)
        self.denials = np.array([bool(DENIAL.fullmatch(word)) for word in self.words], bool)
        self.denying = set(self.passage[self.denials].tolist())
        self.previous = set[str]()

    def describe(self, written: list[str]) -> np.ndarray:
        """Shape (word, feature), for the words of the next claim."""
        words = list(map(key, written))
        stems = [word[:STEM] for word in words]
        topic = dict.fromkeys(sorted(self.asked | self.previous), 0.5) | dict.fromkeys(stems, 1.0)
        own = [self._of(stem) for stem in stems]
        # A rival holds another value of the same field, and so follows the same word.
        others = [self._rivals(places) for places in own]
        every = np.unique(np.concatenate([np.empty(0, int), *own, *others]))
        company, last = self._company(topic, every), None
        anchors: dict[int, int] = {}
        answers = self._company(dict.fromkeys(sorted(self.asked), 1.0), every)[:, 1]
        leading, rows = company.max(0, initial=0), np.zeros((len(words), len(PLACED)), np.float32)
        for index, (word, stem, places) in enumerate(zip(words, stems, own, strict=True)):
            at = every.searchsorted(places)
            row = [  # In the order of PLACED.
                *(word[-1].isdigit(), written[index][0].isupper(), index == 0),
                *(min(len(word), 12) / 12, bool(DENIAL.fullmatch(word))),
                *(word in self.given, len(places) > 0, (words[index - 1], word) in self.pairs),
                *(len(places) and 1 / len(places), stem in self.previous),
                *(stem in self.asked, answers[at].max(initial=0), self._answerable),
            ]
            if len(places):
                found = company[at[best := company[at].sum(1).argmax()]]
                rival = company[every.searchsorted(others[index])].max(0, initial=0)
                behind = np.log((np.stack([rival, leading]) + 0.02) / (found + 0.02)).clip(0) / 2
                row += (*found, *behind.ravel(), *self._around(places[best], last))
                last = anchors[index] = places[best]
            rows[index, : len(row)] = row
        self.previous = set(stems) or self.previous
        return np.hstack(
            [rows, self.slots.describe(words, anchors), self.records.describe(written)]
        )

    def _of(self, stem: str) -> np.ndarray:
        return self.places.get(stem, np.empty(0, int))[:MOST_PLACES]

    def _rivals(self, places: np.ndarray) -> np.ndarray:
        if len(places) > 3:
            return places[:0]
        leads = [self._of(self.words[place - 1][:STEM]) + 1 for place in places if place]
        found = {place for lead in leads for place in lead.tolist()}
        return np.array(sorted(found - {*places.tolist(), len(self.words)}), int)

    def _around(self, place: int, last: int | None) -> tuple[Any, ...]:
        return (
            0 if last is None else np.log1p(abs(place - last - 1)) / 4,
            self.denials[max(0, place - 2) : place].any(),
            self.denials[place + 1 : place + 3].any(),
            self.passage[place] in self.denying,
        )

    @cached_property
    def _answerable(self) -> float:
        places = np.concatenate([np.empty(0, int), *map(self._of, self.asked)])
        return self._company(dict.fromkeys(sorted(self.asked), 1.0), places)[:, 1].max(initial=0)

    def _company(self, stems: dict[str, float], places: np.ndarray) -> np.ndarray:
        """Shape (place, COMPANY): how many of the `stems` lie close to each place.

        A stem weighs less the more often the prompt has it, and is no company for itself.
        """
        total, weights = np.zeros((len(COMPANY), len(places))), 1.0
        for stem, weight in stems.items():
            if (own := self.places.get(stem)) is None:
                weights += weight / 4
                continue
            weights += (weight := weight / len(own) ** 0.75)
            index = own.searchsorted(places)
            before, after = own[(index - 1).clip(0)], own[index.clip(max=len(own) - 1)]
            distance = np.minimum(abs(places - before), abs(after - places))
            passage = self.passage[places]
            total += (weight * (distance > 0)) * np.array(
                [
                    np.exp(-distance / BESIDE),
                    np.exp(-distance / NEAR),
                    np.exp(-abs(places - before) / AFTER) * (index > 0),
                    (self.passage[before] == passage) | (self.passage[after] == passage),
                ]
            )
        return total.T / weights**0.5
