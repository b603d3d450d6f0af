"""What a kind of dataset provides."""

from abc import abstractmethod
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from pipeline.config import layout
from pipeline.examples.rows import Example, Verdict
from pipeline.objectives import Objective

Answered = tuple[Example, str]


class Dataset(BaseModel):
    """Its fields are its settings: the keys under `data.NAME` besides `kind` and `sample`."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    objective: ClassVar[Objective]
    description: ClassVar[str]
    """One sentence, for reports and model cards."""
    credit: ClassVar[str] = ""
    """Who made the data, and its licence."""
    replayed: ClassVar[bool] = False
    """Whether the responses come with the data. Otherwise each LLM writes its own."""
    releasable: ClassVar[bool] = True
    """Whether its licence allows a monitor that was trained on it to be released."""

    path: Path | None = None

    @abstractmethod
    def examples(self, seed: int) -> list[Example]: ...

    def verdict(self, example: Example, response: str) -> Any:
        """What the objective makes labels of. By default, the spans that came with the example."""
        return Verdict(wrong=example.truth)

    def verdicts(self, answered: list[Answered], device: str) -> list[Any]:
        """A dataset whose judge is a model overrides this instead, to work in batches."""
        return [self.verdict(*pair) for pair in answered]

    def groups(self, example: Example) -> list[str]:
        """Names of parts of the data that cut across tasks. Each gets cells, but is in no mean."""
        return []

    @property
    def labelled_by(self) -> str:
        return "rule-labelled"

    @property
    def judge_model(self) -> str | None:
        """The LLM that `verdicts` loads, if any."""
        return None

    @property
    def local_files(self) -> Path | None:
        """The user's file or folder that the examples are read from. DVC watches it."""
        return self.path

    def watched(self, name: str) -> Path:
        """The code fixes a pinned download or a shipped recipe, so any steady file does for it."""
        return self.local_files or layout.checked(name) / "objective"
