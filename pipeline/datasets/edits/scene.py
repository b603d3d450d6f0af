"""An exchange whose answer is faithful, and the ways in which it can be changed."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from pipeline.datasets.dice import Dice
from pipeline.datasets.words import Language


class Edit(NamedTuple):
    """Two scenes that differ in one thing. Neither's prompt supports the other's target."""

    name: str
    before: "Scene"
    after: "Scene"


class Scene(ABC):
    """One fact of its answer is the target, which the edits work on.

    An edit changes the source and the answer alike, so its result is faithful too. It gives None
    where it cannot be sure of that. With the same dice, both scenes are worded the same way.
    """

    language: Language = "en"

    @abstractmethod
    def prompt(self, dice: Dice, question: str | None = None) -> Any:
        """The source, with the scene's own request or with `question`."""

    @abstractmethod
    def response(self, dice: Dice) -> str: ...

    @abstractmethod
    def target(self, dice: Dice) -> str:
        """The part of the response that states the target."""

    @abstractmethod
    def statement(self, dice: Dice) -> str | None:
        """The target as a sentence that stands alone."""

    @abstractmethod
    def absent(self, dice: Dice) -> str | None:
        """A topic on which the source says nothing."""

    @abstractmethod
    def changed(self, dice: Dice) -> Edit | None:
        """The target gets a value that the source does not have."""

    @abstractmethod
    def swapped(self, dice: Dice) -> Edit | None:
        """The target's value changes places with another of the source."""

    @abstractmethod
    def negated(self, dice: Dice) -> Edit | None: ...

    @abstractmethod
    def withheld(self, dice: Dice) -> Edit | None:
        """Something else takes the target's place in the source. Only `before` is faithful."""

    def recited(self, dice: Dice) -> Edit | None:
        """The passage that the answer cites gets another number."""
        return None

    def blanked(self, dice: Dice) -> Edit | None:
        """The source keeps the target's field, but has no value for it."""
        return None

    def paraphrase(self, dice: Dice) -> tuple[str | None, str] | None:
        """Any request of its own, and an answer in words that the source does not have."""
        return None

    def code(self, dice: Dice) -> tuple[str, str] | None:
        """A request for code that uses the source, and its answer."""
        return None
