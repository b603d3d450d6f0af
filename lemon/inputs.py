"""Read the arguments of `score` and `generate`: one conversation or a batch, in any shape."""

from collections.abc import Callable, Mapping, Sequence, Sized
from functools import partial
from typing import Any, NamedTuple

from lemon.errors import LemonError
from lemon.files.record import record_of
from lemon.files.row import Row
from lemon.llm.conversation import ADDITIONS as ADDITIONS
from lemon.llm.conversation import Conversation


class Inputs(NamedTuple):
    items: list[tuple[Any, Any]]
    """Each prompt as it was given, and its response or None."""
    is_batch: bool
    additions: Mapping[str, Any]

    @classmethod
    def of(cls, prompt: Any, response: Any, additions: Mapping[str, Any]) -> "Inputs":
        if not isinstance(prompt, list | tuple) or (prompt and _is_message(prompt[0])):
            match response:
                case [str(), str(), *_]:
                    raise LemonError(f"{len(response)} responses need a list of as many prompts.")
            return cls([(prompt, response)], False, additions)
        if isinstance(response, str) and all(isinstance(passage, str) for passage in prompt):
            return cls([(prompt, response)], False, additions)
        responses = [None] * len(prompt) if response is None else response
        if not isinstance(responses, list | tuple) or len(responses) != len(prompt):
            raise LemonError(f"A batch of {len(prompt)} prompts needs a list of as many responses.")
        for name in ("context", "system", "documents"):
            if isinstance(value := additions.get(name), Sized) and _is_one_each(value, prompt):
                raise LemonError(
                    f"`{name}` has as many items as there are prompts, but every prompt would get "
                    f'all of them. Give each its own as a row: {{"prompt": ..., "{name}": ...}}.'
                )
        return cls(list(zip(prompt, responses, strict=True)), True, additions)

    def map[T](self, prepare: Callable[[Conversation, str], T], answered: bool) -> list[T]:
        """Prepare each conversation with its response, which is "" unless `answered`.

        In a batch, an error names its item and has it as `index`.
        """
        prepared = []
        for index, (prompt, response) in enumerate(self.items):
            try:
                prepared.append(prepare(*self._read(prompt, response, answered)))
            except LemonError as error:
                if not self.is_batch:
                    raise
                named = type(error)(f"Item {index} of the list: {error}")
                named.index = index
                raise named from error
        return prepared

    def result[T](self, results: Sequence[T]) -> T | list[T]:
        return list(results) if self.is_batch else results[0]

    def _read(self, prompt: Any, response: Any, answered: bool) -> tuple[Conversation, str]:
        if isinstance(prompt, Row | Mapping) and not _is_message(prompt):
            needed = None if answered and response is not None else answered
            read = prompt.record if isinstance(prompt, Row) else partial(record_of, prompt)
            prompt, own, _ = read(answered=needed)
            response = own if response is None else response
        conversation = Conversation.of(prompt, **self.additions)
        return conversation.answered_by(response) if answered else (conversation, "")


def _is_one_each(value: Sized, prompts: Sized) -> bool:
    return not isinstance(value, str | Mapping) and len(value) == len(prompts) > 1


def _is_message(item: Any) -> bool:
    if isinstance(item, Mapping):
        return "role" in item and not item.keys().isdisjoint(["content", "tool_calls", "parts"])
    return hasattr(item, "role")
