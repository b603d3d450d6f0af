"""Turn RAGTruth and XQuAD into texts with faithful claims, from which scenes are drawn."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from pipeline.datasets.dice import Dice
from pipeline.datasets.edits.prose import Claim, Prose
from pipeline.datasets.edits.values import names_in
from pipeline.datasets.words import Language, denies, keys, missing, sentences, share, words
from pipeline.datasets.xquad.articles import Paragraph
from pipeline.examples.rows import Example

SENTENCES = 4
"""A passage is filled up to this many."""
LONGEST = 320
"""Of a sentence, in bytes."""
CLOSE, FREE = 0.85, 0.4
"""The share of a claim's words that its support must have, besides all names and numbers, for the
claim to be a close or a free restatement."""

_QA = re.compile(r"[^\n]*\n([^\n]*)\n[^\n]*\n(passage 1:.*)\nIn case the passages", re.DOTALL)
_SUMMARY = re.compile(r"[^\n]*\n()(.*)\noutput:", re.DOTALL)
_LEAD = re.compile(r"^(passage \d:|\d+[.)] |[*•-] |Step \d+: )\s*", re.MULTILINE)
# These speak of the prompt, or lean on a sentence that the scene may lack.
_DEPENDENT = re.compile(
    r"passage|article|summary|^(however|therefore|additionally|also|but|so|then|finally)\b",
    re.IGNORECASE,
)


class Text(NamedTuple):
    language: Language
    sentences: list[str]
    claims: list[Claim]
    names: frozenset[str]

    def scene(self, dice: Dice) -> Prose | None:
        if not self.claims:
            return None
        claim, *rest = dice.shuffled("claims", self.claims)
        chosen, count = [claim], 1 if claim.short else dice.one("count", [1, 1, 2, 2, 3])
        for other in (other for other in rest if not other.short):
            is_new = all(share(other.text, one.text, self.language) < 0.4 for one in chosen)
            if is_new and len(chosen) < count:
                chosen.append(other)
        needed = {text for one in chosen for text in one.support}
        # The sentence before says who "he" or "it" is.
        at = self.sentences.index(claim.support[0]) - 0.4
        near = sorted(self.sentences, key=lambda text: abs(self.sentences.index(text) - at))
        fillers = [text for text in near if text not in needed]
        kept = needed | set(fillers[: max(1, SENTENCES - len(needed))])
        passage = tuple(text for text in self.sentences if text in kept)
        spare = tuple(text for text in fillers if text not in kept)
        place = dice.one("place", range(len(chosen)))
        return Prose(passage, claim, tuple(chosen[1:]), place, spare, self.names, self.language)


def common_words(texts: list[str]) -> set[str]:
    """A capitalised word that is written in lower case elsewhere is no name."""
    return set(re.findall(r"\b[a-z]+\b", " ".join(texts)))


def of_ragtruth(
    examples: list[Example], common: Collection[str]
) -> Iterator[tuple[Example, Text, Text]]:
    """For each source, an example, and the close and the free claims of its faithful responses."""
    for _, group in groupby(examples, lambda example: example.source):
        first, *_ = own = list(group)
        if match := (_QA if first.task == "QA" else _SUMMARY).match(first.prompt):
            source, anywhere = _sentences(_LEAD.sub("", match[2])), keys(match[2], "en")
            said = _sentences(
                _LEAD.sub("", "\n".join(e.response or "" for e in own if not e.truth["wrong"]))
            )
            names = sure_names(" ".join(source), common)
            close, free = (Text("en", source, [], names) for _ in range(2))
            for text in (x for x in said if is_claim(x, "en") and not _DEPENDENT.search(x)):
                for kind, least in ((close, CLOSE), (free, FREE)):
                    if support := support_of(text, source, anywhere, least):
                        kind.claims.append(Claim(text, support, match[1] or None))
                        break
            yield first, close, free


def of_xquad(
    paragraph: Paragraph, english: Paragraph, language: Language, common: Collection[str]
) -> Text:
    """Each sentence is a claim, and so is each gold answer that lies in one sentence alone."""
    source, claims = _sentences(paragraph.context), []
    in_english, golds = (
        sure_names(english.context, common),
        {q.id: q.gold.text for q in english.qas},
    )
    # Chinese has no capitals, so only the gold answers tell where a name starts and ends.
    names = set() if language == "zh" else set(in_english)
    asked: dict[str, str] = {}
    for question in paragraph.qas:
        gold = question.gold.text.strip()
        homes = [text for text in source if gold in text]
        if len(homes) == 1 == paragraph.context.count(gold):
            asked[homes[0]] = question.question.strip()
            claims.append(Claim(gold.rstrip(".。"), (homes[0],), asked[homes[0]], short=True))
        is_glossed = re.search(
            rf"[(（]\s*{re.escape(gold)}|{re.escape(gold)}\s*[(（]", paragraph.context
        )
        if language == "zh" and golds.get(question.id) in in_english and not is_glossed:
            names.add(gold)
    claims += [Claim(x, (x,), asked.get(x)) for x in source if is_claim(x, language)]
    return Text(language, source, claims, frozenset(names))


def _sentences(text: str) -> list[str]:
    found = dict.fromkeys(" ".join(one.split()) for one in sentences(text.replace("\ufeff", "")))
    return [one for one in found if 15 <= len(one.encode()) <= 2 * LONGEST]


def sure_names(text: str, common: Collection[str]) -> frozenset[str]:
    """A word that only ever starts a sentence may be capitalised for that reason."""
    names = names_in(text, common)
    return frozenset(x for x in names if " " in x or re.search(rf"[a-z,] {x}\b(?! [A-Z])", text))


def is_claim(text: str, language: Language) -> bool:
    is_whole = text.endswith((".", "。")) and not text[0].islower() and "http" not in text
    return is_whole and len(words(text, language)) >= 4 and len(text.encode()) <= LONGEST


def support_of(
    claim: str, source: list[str], anywhere: set[str], least: float, language: Language = "en"
) -> tuple[str, ...]:
    """Up to three sentences that say what the claim says, or none.

    A word that the source lacks is a paraphrase, since annotators passed the response. A word that
    only other sentences have may bring a fact of theirs.
    """
    lacking, chosen = list(words(claim, language)), list[str]()
    allowed = (1 - least) * len(lacking)
    for _ in range(3 if source else 0):
        chosen.append(
            min(source, key=lambda x: sum(w.key not in keys(x, language) for w in lacking))
        )
        lacking = missing(lacking, keys(chosen[-1], language))
        # A word that opens the claim may be a name too.
        if len(lacking) <= allowed and not any(
            w.exact or w.start == 0 or w.key in anywhere for w in lacking
        ):
            return (
                tuple(dict.fromkeys(chosen))
                if denies(claim, language) == denies(" ".join(chosen), language)
                else ()
            )
    return ()
