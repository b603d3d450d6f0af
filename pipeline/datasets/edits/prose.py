"""Scenes in which sentences of an answer rest on sentences of a passage."""

import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from pipeline.datasets.dice import Dice
from pipeline.datasets.edits.scene import Edit, Scene
from pipeline.datasets.edits.spelling import respelled
from pipeline.datasets.edits.values import Value, another, is_safe, pattern_of, replaced, values_in
from pipeline.datasets.edits.wording import framed, laid_out, wording
from pipeline.datasets.words import Language, denies, keys, share

UNRELATED = 0.35
"""A text with less than this share of a claim's words cannot support the claim."""


class Claim(NamedTuple):
    text: str
    support: tuple[str, ...]
    """The sentences of the source that it rests on."""
    question: str | None = None
    short: bool = False
    """Whether it is a few words that mean nothing without the question."""


@dataclass(frozen=True)
class Prose(Scene):
    passage: tuple[str, ...]
    claim: Claim
    """The target."""
    others: tuple[Claim, ...]
    place: int
    """How many of the others come before the target."""
    spare: tuple[str, ...]
    """Sentences of the source that the passage lacks."""
    names: frozenset[str]
    language: Language = "en"
    cites: bool = False

    def prompt(self, dice: Dice, question: str | None = None) -> Any:
        words = wording(self.language)
        request = question or self.claim.question or dice.template("summary", words.summaries)
        source = words.space.join(self.passage)
        if self.cites or dice.chance("numbered", 0.15):
            heading = dice.template("heading", words.headings)
            numbered = enumerate(self.passage, 1)
            source = "\n".join(heading.format(number) + text for number, text in numbered)
        if self.cites:
            request += words.space + dice.template("cite", words.cite)
        return framed(source, request, self.language, dice)

    def response(self, dice: Dice) -> str:
        claims = [*self.others[: self.place], self.claim, *self.others[self.place :]]
        return laid_out([self._worded(claim, dice) for claim in claims], self.language, dice)

    def target(self, dice: Dice) -> str:
        return self._worded(self.claim, dice)

    def statement(self, dice: Dice) -> str | None:
        return None if self.claim.short else self.target(dice)

    def absent(self, dice: Dice) -> str | None:
        topic = dice.template("topic", wording(self.language).topics)
        return None if share(topic, self._text, self.language) else topic

    def changed(self, dice: Dice) -> Edit | None:
        for value in self._targets(dice):
            if new := another(value, self._text, self.language, dice):
                return Edit(value.edit, self, self._with({value.text: new}))
        return None

    def swapped(self, dice: Dice) -> Edit | None:
        source = " ".join(self.passage)
        for value in self._targets(dice):
            for other in dice.shuffled("other", values_in(source, self.language, self.names)):
                if other.group == value.group and self._is_rival(other, value):
                    mapping = {value.text: other.text, other.text: value.text}
                    return Edit(value.edit, self, self._with(mapping))
        return None

    def negated(self, dice: Dice) -> Edit | None:
        words, claim = wording(self.language), self.claim
        opposites = words.negations | {no: yes for yes, no in words.negations.items()}
        verbs = "|".join(sorted(opposites, key=len, reverse=True))
        # Only the first verb is likely to be the main one, whose negation contradicts.
        match = re.search(words.negatable.format(verb=f"(?P<verb>{verbs})"), claim.text)
        if claim.short or not match:
            return None
        old, new = match[0], match[0].replace(match["verb"], opposites[match["verb"]], 1)
        holders = [text for text in self.sentences if old in text]
        if len(holders) != 2 or self._text.count(old) != 2 or holders[0] not in claim.support:
            return None
        if any(denies(text.replace(old, " "), self.language) for text in holders):
            return None
        if share(claim.text, " ".join(self._without(holders[0])), self.language) >= 2 * UNRELATED:
            return None
        # A question may take the claim for granted.
        before = replace(self, claim=claim._replace(question=None))
        return Edit("negation", before, before._with({old: new}))

    def withheld(self, dice: Dice) -> Edit | None:
        if self.claim.short:
            return None
        scene = self._with_invention(dice) if dice.chance("made up", 0.3) else self
        claim = scene.claim._replace(question=None)
        shared = any(set(other.support) & set(claim.support) for other in scene.others)
        fillers = sorted(scene.spare, key=lambda text: abs(len(text) - len(claim.support[0])))
        if shared or len(fillers) < len(claim.support):
            return None
        swaps = dict(zip(claim.support, fillers, strict=False))
        passage = tuple(swaps.get(text, text) for text in scene.passage)
        if share(claim.text, " ".join(passage), self.language) >= UNRELATED:
            return None
        before = replace(scene, claim=claim)
        name = "withheld" if scene is self else "made-up"
        return Edit(name, before, replace(before, passage=passage))

    def recited(self, dice: Dice) -> Edit | None:
        for claim in (self.claim, *self.others):
            rest = " ".join(self._without(claim.support[0]))
            if (
                len(claim.support) > 1
                or claim.short
                or share(claim.text, rest, self.language) > 0.5
            ):
                return None
        cited = {claim.support[0] for claim in self.others}
        (own,), free = self.claim.support, [x for x in self.passage if x not in cited]
        if own in cited or len(free) < 2:
            return None
        other = dice.one("other", [text for text in free if text != own])
        passage = tuple({own: other, other: own}.get(text, text) for text in self.passage)
        before = replace(self, cites=True)
        return Edit("citation", before, replace(before, passage=passage))

    def paraphrase(self, dice: Dice) -> tuple[str | None, str] | None:
        """People wrote the questions, so a quiz that asks one has their own words."""
        words = wording(self.language)
        if self.claim.short:
            quiz = f"{self.claim.question}\n{self.target(dice)}"
            return dice.template("quiz", words.quizzes), quiz
        edge, text = r"\b" if words.space else "", self.response(dice)
        pattern = f"{edge}({'|'.join(dice.templates(words.synonyms))}){edge}"
        new = re.sub(pattern, lambda match: words.synonyms[match[0]], text, count=2)
        return (None, new) if new != text else None

    @property
    def sentences(self) -> list[str]:
        return [*self.passage, *(claim.text for claim in (self.claim, *self.others))]

    @property
    def _text(self) -> str:
        return "\n".join([*self.sentences, self.claim.question or ""])

    def _without(self, sentence: str) -> list[str]:
        return [text for text in self.passage if text != sentence]

    def _worded(self, claim: Claim, dice: Dice) -> str:
        words, text = wording(self.language), respelled(claim.text, self.language, dice)
        if claim.short:
            return dice.template("short", words.short_answers).format(text)
        if self.cites:
            number = 1 + self.passage.index(claim.support[0])
            return dice.template("citation", words.citations).format(text[:-1], number)
        return text

    def _targets(self, dice: Dice) -> list[Value]:
        """The values that the claim takes from its support. Each kind is as likely to be first."""
        own = dice.shuffled("value", values_in(self.claim.text, self.language, self.names))
        support, kinds = " ".join(self.claim.support), dice.shuffled("kind", {x.edit for x in own})
        safe = (x for x in own if pattern_of(x.text).search(support) and self._can_change(x))
        return sorted(safe, key=lambda value: kinds.index(value.edit))

    def _can_change(self, value: Value) -> bool:
        asked = keys(value.text, self.language) & keys(self.claim.question or "", self.language)
        return not asked and is_safe(value, self._text, self.language)

    def _is_rival(self, other: Value, value: Value) -> bool:
        """Whether the claim would be false with `other`. In "A and B did it", it would not."""
        own, rival = pattern_of(value.text), pattern_of(other.text)
        if any(rival.search(claim.text) for claim in (self.claim, *self.others)):
            return False
        # Two recipes may give two temperatures for one oven, in words that have little in common.
        limit = 0 if value.edit == "number" else UNRELATED
        for text in filter(rival.search, self.passage):
            alike = share(self.claim.text, text, self.language) > limit
            if alike or own.search(text) or text in self.claim.support:
                return False
        return self._can_change(other)

    def _with(self, mapping: dict[str, str]) -> Self:
        def edited(claim: Claim) -> Claim:
            support = tuple(replaced(text, mapping) for text in claim.support)
            return claim._replace(text=replaced(claim.text, mapping), support=support)

        passage = tuple(replaced(text, mapping) for text in self.passage)
        others = tuple(map(edited, self.others))
        return replace(self, passage=passage, claim=edited(self.claim), others=others)

    def _with_invention(self, dice: Dice) -> Self:
        """The source and the answer gain a made-up fact, and another one is spare."""
        words = wording(self.language)
        said, spare = dice.shuffled("invention", dice.templates(words.inventions))[:2]
        fact, filler = (
            _filled(words.inventions[text], words.names, dice.at(text)) for text in (said, spare)
        )
        at, others = dice.one("at", range(len(self.passage))) + 1, (self.claim, *self.others[:1])
        return replace(
            self,
            passage=(*self.passage[:at], fact, *self.passage[at:]),
            claim=Claim(_filled(said, words.names, dice.at(said)), (fact,)),
            others=others,
            place=dice.one("new place", range(len(others) + 1)),
            spare=(filler,),
        )


def _filled(template: str, names: list[str], dice: Dice) -> str:
    number, year = dice.one("number", range(13, 90)), dice.one("year", range(1950, 2024))
    return template.format(name=dice.template("name", names), number=number, year=year)
