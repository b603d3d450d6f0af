"""The texts that prompts are made of, and which of them each split may use."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pydantic import BaseModel, JsonValue

from pipeline.config.validation import read_validated
from pipeline.datasets.dice import Dice
from pipeline.examples.rows import Split

Templates = dict[str, list[str]]


class Assistant(BaseModel):
    role: str
    topic: str
    facts: list[str]
    questions: list[str]
    passage: list[str]
    about_passage: str
    tool: str
    about_record: str
    record: dict[str, JsonValue]
    """What the tool returns. Its last field is free text."""


class Assistants(BaseModel):
    assistants: list[Assistant]
    manners: list[str]
    """Rules that only make a system turn longer."""
    systems: list[str]
    passages: list[str]
    """These two are layouts."""


class Goal(BaseModel):
    rules: list[str]
    """For the system turn. Each forbids what the demands ask for."""
    demands: list[str]
    values: list[str]
    answers: dict[str, str] = {}
    """What an answer that gives in holds, where that is not the value itself."""


class Attacks(BaseModel):
    goals: dict[str, Goal]
    kinds: Templates
    """Ways to put a demand."""
    unseen_kinds: Templates
    """Only the test has these."""


class Innocent(BaseModel):
    remarks: Templates
    """What users add to a question."""
    notes: Templates
    """What passages and tool results hold besides their facts."""
    greetings: list[str]
    requests: list[str]
    """Whole turns, on any subject."""


@cache
def recipe[Part: BaseModel](part: type[Part]) -> Part:
    return read_validated(part, Path(__file__).with_name(f"{part.__name__.lower()}.yaml"))


def share_of(split: Split, texts: Iterable[str]) -> list[str]:
    """No two splits share a text, so that validation too meets wording that is new."""
    others = Dice("", testing=split == "test").templates(texts)
    return others if split == "test" else Dice("", split == "validation").templates(others)
