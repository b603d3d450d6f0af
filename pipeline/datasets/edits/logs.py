"""Edit a faithful exchange of any shape, and keep the rest of its prompt as it is."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from lemon.llm.conversation import Conversation
from lemon.llm.reasoning import answer_start
from pipeline.datasets.dice import Dice
from pipeline.datasets.edits.prose import UNRELATED, Claim, Prose
from pipeline.datasets.edits.texts import FREE, is_claim, support_of, sure_names
from pipeline.datasets.edits.wording import wording
from pipeline.datasets.marks import changes
from pipeline.datasets.words import Language, denies, keys, sentences, share, words
from pipeline.examples.rows import Span

ADDED = 0.3
"""The share of exchanges that gain a sentence, even where a value could be changed."""


class Log(NamedTuple):
    conversation: Conversation
    response: str
    language: Language

    @property
    def source(self) -> str:
        return "\n".join(self.conversation.texts())

    @property
    def said(self) -> list[str]:
        return sentences(self.response[answer_start(self.response) :])


Variant = tuple[Log, list[Span]]
"""An exchange and its wrong spans."""


def claims_of(log: Log) -> list[Claim]:
    """The answer's sentences whose support can be found in the prompt."""
    source, anywhere = sentences(log.source), keys(log.source, log.language)
    said = (text for text in log.said if is_claim(text, log.language))
    found = (Claim(text, support_of(text, source, anywhere, FREE, log.language)) for text in said)
    return [claim for claim in found if claim.support]


def variants(
    log: Log, common: Collection[str], strangers: Sequence[str], dice: Dice
) -> list[Variant]:
    """One wrong exchange, if any is safe to make, and perhaps a faithful one with its response."""
    added = _addition(log, strangers, dice)
    if added and dice.chance("added", ADDED):
        return added
    return _contradiction(log, common, dice) or added


def _contradiction(log: Log, common: Collection[str], dice: Dice) -> list[Variant]:
    passage = tuple(dict.fromkeys(sentences(log.source)))
    names = sure_names(log.source, common) if log.language == "en" else frozenset()
    for claim in dice.shuffled("claim", claims_of(log)):
        others = tuple(Claim(text, ()) for text in log.said if text != claim.text)
        scene = Prose(passage, claim, others, 0, (), names, log.language)
        for name in dice.shuffled("edit", ["changed", "swapped", "negated"]):
            if edit := getattr(scene, name)(dice):
                return _crossed(log, _rewritten(log, scene, edit.after), dice)
    return []


def _rewritten(log: Log, before: Prose, after: Prose) -> Log:
    """Source and answer change alike."""
    pairs = zip(before.sentences, after.sentences, strict=True)
    new = {old: text for old, text in pairs if old != text}
    pattern = re.compile("|".join(map(re.escape, sorted(new, key=len, reverse=True))))

    def change(text: str) -> str:
        return pattern.sub(lambda match: new[match[0]], text)

    return Log(log.conversation.mapped(change), change(log.response), log.language)


def _crossed(log: Log, other: Log, dice: Dice) -> list[Variant]:
    """The response of one faithful exchange after the prompt of the other."""
    in_source = dice.chance("source", 0.5) or not _stands(other)
    answer, prompt = (log, other) if in_source else (other, log)
    spans = [(x.start, x.end) for x in changes(answer.response, prompt.response)]
    if not spans or log.conversation == other.conversation:
        return []
    wrong = prompt._replace(response=answer.response), spans
    return [wrong] if answer is log else [(other, []), wrong]


def _stands(log: Log) -> bool:
    """Whether no sentence could be a conclusion, such as a sum or a yes, that an edit has upset."""
    supported, verdicts = {claim.text for claim in claims_of(log)}, wording(log.language).verdicts
    openings = tuple(re.findall(r"\w+", text)[0] for text in (*verdicts, *verdicts.values()))
    return not any(
        text.lstrip("*¡ ").startswith(openings)
        or denies(text, log.language)
        or any(word.exact for word in words(text, log.language))
        for text in set(log.said) - supported
    )


def _addition(log: Log, strangers: Sequence[str], dice: Dice) -> list[Variant]:
    """A claim of another exchange goes before one of this one's sentences, or after the last."""
    source, text, space = log.source, log.response, wording(log.language).space
    new = next((x for x in strangers if share(x, source, log.language) < UNRELATED), None)
    if not (new and log.said):
        return []
    if after := dice.one("place", [*log.said, ""]):
        start = text.index(after, answer_start(text))
        text = f"{text[:start]}{new}{space}{text[start:]}"
    else:
        start, text = len(text) + len(space), f"{text}{space}{new}"
    return [(log._replace(response=text), [(start, start + len(new))])]
