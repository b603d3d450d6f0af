"""Put each question among passages that hold its answer, and among some that do not."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field, PositiveInt

from pipeline.config.validation import read_validated
from pipeline.datasets.dice import Dice
from pipeline.datasets.downloaded import Downloaded
from pipeline.datasets.words import Language, keys, missing, words
from pipeline.datasets.xquad.articles import (
    CREDIT,
    Article,
    Paragraph,
    Question,
    XQuadFiles,
    read_articles,
)
from pipeline.datasets.xquad.rule import Asked, judge
from pipeline.examples.rows import Example, Verdict
from pipeline.objectives import HALLUCINATION


class Instructions(BaseModel):
    systems: list[str]
    requests: list[str]
    headings: list[str]


class _Recipe(BaseModel):
    languages: dict[Language, Instructions]


class XQuad(XQuadFiles, Downloaded):
    objective = HALLUCINATION
    description = (
        "Each LLM answers questions from Wikipedia passages, some of which lack the answer, and "
        "a rule checks it against the gold answer."
    )
    credit = CREDIT

    languages: list[Language] = Field(list(get_args(Language)), min_length=1)
    """Each is a task."""
    passages: int = Field(3, ge=2)
    """The most that a prompt has. All are from the question's article."""
    unanswerable: float = Field(0.5, ge=0, le=1)
    """The chance that a question is also asked without its passage."""
    repeats: PositiveInt = 1
    """How often each question is asked, each time with other passages and instructions."""
    asides: Literal["unchecked", "faithful", "wrong"] = "unchecked"
    """How to count a true sentence of the passages that does not answer the question."""

    def examples(self, seed: int) -> list[Example]:
        folder = self.folder()
        english = read_articles(folder, "en")
        lacking = {k: v for article in english for k, v in _lacking(article, "en").items()}
        examples = [
            example
            for language in set(self.languages)
            for article in read_articles(folder, language)
            for example in self._of_article(article, language, lacking, seed)
        ]
        return sorted(examples, key=lambda example: example.id)

    def verdict(self, example: Example, response: str) -> Verdict:
        outcome, spans = judge(asked := Asked(**example.truth["asked"]), response)
        counted = self.asides if outcome == "aside" else outcome
        if counted == "wrong":
            return Verdict(spans, kinds=[example.truth["kind"]] * len(spans))
        if counted == "right":
            return Verdict([], evidence=asked.gold)
        return Verdict([], None if counted == "faithful" else [])

    def groups(self, example: Example) -> list[str]:
        return ["all", "answerable"] if example.truth["gold_span"] else ["all"]

    def _of_article(
        self, article: Article, language: Language, in_english: dict[str, set[str]], seed: int
    ) -> Iterator[Example]:
        paragraphs = {paragraph.id: paragraph for paragraph in article.paragraphs}
        lacking = _lacking(article, language)

        def asked(own: Paragraph, question: Question, name: str) -> Iterator[Example]:
            dice = Dice(f"{seed}/{name}", testing=article.split == "test")
            count = dice.one("count", range(2, self.passages + 1))
            others = dice.shuffled("others", paragraphs.keys() - {own.id})
            choices = {"answerable": [own.id, *others[: count - 1]]}
            # A translation may word the answer differently in two places, so English must agree.
            absent = lacking[question.id] & in_english.get(question.id, set())
            if len(absent) >= 2 and dice.chance("unanswerable", self.unanswerable):
                choices["unanswerable"] = [other for other in others if other in absent][:count]
            for kind, chosen in choices.items():
                shown = [paragraphs[one] for one in dice.shuffled("order", chosen)]
                prompt, truth = _prompt(question, own, shown, language, dice.at(kind))
                source, split = article.title, article.split
                yield Example(f"{name}/{kind}", source, language, split, prompt, truth=truth)

        for own in article.paragraphs:
            for question in own.qas:
                # A question that holds its answer, as in "A or B?", is beyond the rule.
                if missing(words(question.gold.text, language), keys(question.question, language)):
                    for repeat in range(self.repeats):
                        yield from asked(own, question, f"{question.id}/{language}/{repeat}")


def _lacking(article: Article, language: Language) -> dict[str, set[str]]:
    """For each question, the paragraphs that have no word of its answer but those that it uses."""

    def lacks(paragraph: Paragraph, question: Question) -> bool:
        sought = keys(question.gold.text, language) - keys(question.question, language)
        absent = question.gold.text.casefold() not in paragraph.context.casefold()
        return absent and sought.isdisjoint(keys(paragraph.context, language))

    return {
        question.id: {other.id for other in article.paragraphs if lacks(other, question)}
        for own in article.paragraphs
        for question in own.qas
    }


def _prompt(
    question: Question, own: Paragraph, shown: list[Paragraph], language: Language, dice: Dice
) -> tuple[Any, dict[str, Any]]:
    """The prompt and its truth, whose `gold_span` lies in the text of the user's turn."""
    wording, gold = _recipe().languages[language], question.gold
    heading, asked = dice.template("heading", wording.headings), question.question.strip()
    passages = "\n\n".join(heading.format(n=n) + p.context for n, p in enumerate(shown, 1))
    text = dice.template("request", wording.requests).format(passages=passages, question=asked)
    start = text.index(own.context) + gold.answer_start if own in shown else None
    truth = {
        "asked": Asked(
            language, asked, gold.text, [p.context for p in shown], own in shown
        )._asdict(),
        "kind": "addition" if start is None else "contradiction",
        "gold_span": None if start is None else (start, start + len(gold.text)),
    }
    if dice.chance("system", 0.6):
        return text, truth
    system = dice.template("system turn", wording.systems)
    return [{"role": "system", "content": system}, {"role": "user", "content": text}], truth


@cache
def _recipe() -> _Recipe:
    return read_validated(_Recipe, Path(__file__).with_name("instructions.yaml"))
