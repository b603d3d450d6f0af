"""What a prompt's records say of a claim's words. docs/method.md defines each feature."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from lemon.claims.fields import read_fields
from lemon.claims.lexicon import sense
from lemon.claims.words import WORD, key, places_of

_CUES = ("claim", "earlier", "request")
OF_VALUES = ("filed", "whole", "named", "shared", "miscounted")
OF_RECORDS = tuple(f"{name}_{cue}" for name in ("owned", "lost") for cue in _CUES)
OF_NAMES = ("names", "kept", "yes", "no", "blank")
OF_ORDER = ("follows", "precedes")
FILING = (*OF_VALUES, *OF_RECORDS, *OF_NAMES, *OF_ORDER)

_BLANK = re.compile(r"(?i)null|none|nil|nan|n/?a|unknown|\W*")
_CLOCK = re.compile(r"^\d\d?(?=:\d\d$)")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Records:
    """A field's record is the one that a claim is about if its other fields are mentioned.

    There are three cues for that: the claim, the claims before it, and the rest of the prompt.
    It is given the claims of one response in their order.
    """

    def __init__(self, prompt: str) -> None:
        self.fields, rest = read_fields(prompt)
        if not self.fields:
            return
        values = [frozenset(map(_plain, WORD.findall(field.value))) for field in self.fields]
        self.names = [field.name for field in self.fields]
        self.values, self.columns = _Index(values), places_of(self.names)
        stems = {name: _stems(WORD.findall(_HUMP.sub(" ", name))) for name in self.columns}
        self.labels = _Index([stems[name] for name in self.names])
        self.record = np.array([field.record for field in self.fields])
        self.flags = np.array(
            [
                (words == {"yes"}, words == {"no"}, bool(_BLANK.fullmatch(field.value)))
                for field, words in zip(self.fields, values, strict=True)
            ]
        )
        self.numbers = [{word for word in words if word[-1].isdigit()} for words in values]
        self.contents, self.holding = list(zip(self.names, values, strict=True)), defaultdict(set)
        for content, field in zip(self.contents, self.fields, strict=True):
            self.holding[content].add(field.record)
        counts = Counter(values)
        self.telling = ~self.flags.any(1) / np.array([counts[words] for words in values])
        self.earlier = np.zeros(len(values))
        self.request = self._cue(self.values.shares(map(_plain, WORD.findall(rest))))

    def describe(self, written: list[str]) -> np.ndarray:
        """Shape (word, FILING), for the words of the next claim."""
        rows = np.zeros((len(written), len(FILING)), np.float32)
        if not self.fields:
            return rows
        words, parts = [*map(_plain, written)], [_stems(_HUMP.split(x)) for x in written]
        whole, named = self.values.shares(words), self.labels.shares(frozenset().union(*parts))
        cues = np.column_stack([self._cue(whole), self.earlier, self.request])
        totals = np.column_stack([np.bincount(self.record, cue) for cue in cues.T])
        support = (totals[self.record] - cues).clip(0, 2) / 2
        fit = whole + named + support.sum(1)
        of_values, of_names, of_order = np.hsplit(rows, [-len(OF_NAMES + OF_ORDER), -len(OF_ORDER)])
        said, stated = set(words), dict[int, int]()
        for index, (word, stems) in enumerate(zip(words, parts, strict=True)):
            if (holders := self.values.places.get(word)) is not None:
                own = stated[index] = holders[(fit + whole)[holders].argmax()]
                column = self.columns[self.names[own]]
                others = np.setdiff1d(column, holders, assume_unique=True)
                lost = (support[others].max(0, initial=0) - support[own]).clip(0)
                shared, miscounted = whole[others].max(initial=0), not self.numbers[own] <= said
                of_values[index] = (
                    1,
                    whole[own],
                    named[own],
                    shared,
                    miscounted,
                    *support[own],
                    *lost,
                )
            if found := [self.labels.places[x] for x in sorted(stems) if x in self.labels.places]:
                own = (holders := np.concatenate(found))[(fit - whole * 0.9)[holders].argmax()]
                of_names[index] = named[own], whole[own], *self.flags[own]
        for side, step in zip(of_order.T, (1, -1), strict=True):
            in_order = [(i, field) for i, field in stated.items() if whole[field] > 0.7][::step]
            for index, agrees in self._agreement(in_order):
                side[index] = agrees
        self.earlier = self.earlier / 2 + cues[:, 0]
        return rows

    def _agreement(self, stated: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        """1 for a word whose value is in the record of the last other field stated, else -1.

        So "A has 1 and B has 2" can be told from "A has 2 and B has 1".
        """
        latest = dict[str, int]()
        for index, field in stated:
            latest.pop(self.names[field], None)
            if latest:
                other = next(reversed(latest.values()))
                yield index, 1 if self._meet(field, other) else -1
            latest[self.names[field]] = field

    def _meet(self, *fields: int) -> bool:
        """Whether some record has both of these names with these values."""
        one, other = (self.holding[self.contents[field]] for field in fields)
        return not one.isdisjoint(other)

    def _cue(self, shares: np.ndarray) -> np.ndarray:
        """How well each field's mention singles out its record. Part of a value does little."""
        return shares**2 * self.telling


class _Index:
    """Which fields have each word."""

    def __init__(self, fields: list[frozenset[str]]) -> None:
        owners = np.repeat(np.arange(len(fields)), [*map(len, fields)])
        flat = places_of(word for words in fields for word in sorted(words))
        self.places = {word: owners[found] for word, found in flat.items()}
        self.totals = np.ones(len(fields))
        self.totals = self.shares(self.places).clip(1e-9)

    def shares(self, words: Iterable[str]) -> np.ndarray:
        """How much of each field is among `words`. A word of n fields weighs 1/n."""
        found = np.zeros(len(self.totals))
        for word in sorted(self.places.keys() & words):
            found[self.places[word]] += 1 / len(self.places[word])
        return found / self.totals


def _plain(word: str) -> str:
    """What it means, which is the same on both kinds of clock and for both kinds of Boolean."""
    word = key(_CLOCK.sub(lambda hour: str(int(hour[0]) % 12 or 12), word))
    return {"true": "yes", "false": "no"}.get(word) or sense(word).meaning


def _stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset(_plain(word).removesuffix("s")[:4] for word in words)
