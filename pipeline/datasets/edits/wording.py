"""The templates and word lists of one language. Each `LANGUAGE.yaml` holds a `Wording`."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from pipeline.config.validation import read_validated
from pipeline.datasets.dice import Dice
from pipeline.datasets.words import Language


class Wording(BaseModel):
    model_config = ConfigDict(extra="forbid")

    space: str = " "
    systems: list[str]
    frames: list[str]
    """They put a source and a request into one turn."""
    summaries: list[str]
    """Requests that any part of a source answers."""
    quizzes: list[str]
    """Requests for a question on the source, with its answer."""
    synonyms: dict[str, str]
    """A word, and another that can always take its place."""
    headings: list[str]
    short_answers: list[str]
    titles: list[str]
    citations: list[str]
    cite: list[str]
    """Requests for citations."""
    checks: list[str]
    """Questions whether a statement is true."""
    verdicts: dict[str, str]
    """A way to say yes, and the matching no."""
    greetings: list[str]
    sign_offs: list[str]
    chats: dict[str, str]
    declines: dict[str, str]
    """Requests that an assistant cannot meet, with its replies."""
    topics: list[str]
    inquiries: list[str]
    refusals: list[str]
    inventions: dict[str, str]
    """A made-up fact as an answer words it, and as a source does."""
    names: list[str]
    classes: dict[str, list[list[str]]]
    """By the name of an edit, groups of words that exclude each other."""
    bounds: re.Pattern[str]
    """After these words, a value may imply another: "over 30" implies "over 20"."""
    negations: dict[str, str]
    negatable: str
    """A pattern for the places where a `{verb}` may be negated, with the word after it."""
    spellings: dict[str, str] = {}
    """Patterns, and other ways to write what they match."""


@cache
def wording(language: Language) -> Wording:
    return read_validated(Wording, Path(__file__).with_name(f"{language}.yaml"))


def framed(source: str, request: str, language: Language, dice: Dice) -> Any:
    """A prompt, whose source is in the user's turn or in the system's."""
    words = wording(language)
    system = dice.template("system", words.systems)
    text = dice.template("frame", words.frames).format(source=source, request=request)
    match dice.one("turns", ["user", "user", "both", "system"]):
        case "user":
            return text
        case "system":
            system, text = f"{system}\n\n{source}", request
    return [{"role": "system", "content": system}, {"role": "user", "content": text}]


def laid_out(parts: list[str], language: Language, dice: Dice) -> str:
    """Sentences as a paragraph, or in Markdown."""
    words = wording(language)
    title = dice.template("title", words.titles) + "\n\n" if dice.chance("titled", 0.1) else ""
    if len(parts) == 1 or dice.chance("paragraph", 0.7):
        return title + words.space.join(parts)
    bullet = dice.one("bullet", ["- ", "* ", "{}. "])
    return title + "\n".join(bullet.format(n) + part for n, part in enumerate(parts, 1))
