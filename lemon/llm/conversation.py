"""All that an LLM is given before it answers, whatever shape it came in."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from lemon.errors import LemonError
from lemon.llm.messages import (
    SYSTEM_ROLES,
    Message,
    answer_of,
    as_json,
    read_message,
    text_of,
    without_nulls,
)
from lemon.llm.reasoning import answer_start

MAX_CHARACTERS = 4_000_000
"""About a million tokens. Longer text is refused before it is tokenized."""
_DISTINCTIVE = 40
"""A text with fewer characters may turn up inside a line of the prompt by chance."""


@dataclass(frozen=True)
class Conversation:
    """Make one with `Conversation.of`."""

    messages: list[Message]
    tools: list[Any] = field(default_factory=list)
    documents: list[dict[str, Any]] = field(default_factory=list)
    template_options: dict[str, Any] = field(default_factory=dict)
    """Variables for the chat template, such as `enable_thinking`."""
    text: str | None = None
    """The prompt, if it came as one string. That may be a document, or be templated already."""

    @classmethod
    def of(
        cls,
        prompt: Any,
        *,
        context: Any = None,
        system: Any = None,
        tools: Any = None,
        documents: Any = None,
        template_options: Any = None,
        enable_thinking: bool | None = None,
    ) -> "Conversation":
        """Read text, a list of passages, a list of messages, or what `to_json` gave.

        The passages of `context` go before the last user turn's text, each followed by a blank
        line, and `system` goes first. A passage that the prompt holds is not added again, nor is
        a `system` that its system turn holds.
        """
        own = _read_prompt(prompt)
        if not isinstance(template_options or {}, Mapping):
            raise LemonError(f"Template options must be an object, not {template_options!r:.60}.")
        options = without_nulls(template_options or {})
        options |= without_nulls({"enable_thinking": enable_thinking})
        # vLLM's requests may hold these two among the template's options.
        tools = _items(tools) + _items(options.pop("tools", None))
        documents = _items(documents) + _items(options.pop("documents", None))
        own = replace(
            own,
            tools=own.tools + _read_tools(tools),
            documents=own.documents + list(map(_read_document, documents)),
            template_options=own.template_options | options,
        )
        if passages := [text for text in map(passage_of, _items(context)) if own._lacks(text)]:
            own = own.with_passages(passages)
        if system is not None and own._lacks(system := text_of(system), SYSTEM_ROLES):
            own = own.with_system(system)
        check_text("".join(own.texts()), "prompt")
        return own

    @property
    def is_text(self) -> bool:
        """Whether it is one string, to which no turn, passage, tool or document was added."""
        alone = self.messages == [{"role": "user", "content": self.text}]
        return alone and not self.tools and not self.documents

    def to_json(self) -> Any:
        """The simplest form from which `of` gives the same tokens."""
        if self.is_text and not self.template_options:
            return self.text
        extras = {name: x for name, x in vars(self).items() if x and name in _EXTRAS}
        if self.is_text:
            return {"messages": self.text, **extras}
        return {"messages": self.messages, **extras} if extras else self.messages

    def texts(self) -> Iterator[str]:
        """Every string in it, other than the keys of objects."""
        return _strings([getattr(self, name) for name in ("messages", *_EXTRAS)])

    def mapped(self, change: Callable[[str], str]) -> Self:
        """With every string in it changed, keys included."""
        return type(self)(**_map_text(change, vars(self)))

    def with_passages(self, passages: Sequence[str]) -> Self:
        messages = list(self.messages)
        if not (users := [i for i, message in enumerate(messages) if message["role"] == "user"]):
            messages.append({"role": "user", "content": "\n\n".join(passages)})
        else:
            last = messages[users[-1]]
            messages[users[-1]] = last | {"content": "\n\n".join([*passages, last["content"]])}
        return replace(self, messages=messages)

    def with_system(self, text: str) -> Self:
        first, *rest = self.messages
        if first["role"] in SYSTEM_ROLES:
            joined = first | {"content": f"{text}\n\n{first['content']}"}
            return replace(self, messages=[joined, *rest])
        return replace(self, messages=[{"role": "system", "content": text}, first, *rest])

    @property
    def is_answered(self) -> bool:
        return len(self.messages) > 1 and self.messages[-1]["role"] == "assistant"

    def unanswered(self) -> Self:
        """Without the last turn, if that is the assistant's."""
        return replace(self, messages=self.messages[:-1]) if self.is_answered else self

    def answered_by(self, response: Any = None) -> tuple[Self, str]:
        """What came before the response, and its text. The default is the last assistant turn."""
        if response is None and self.is_answered:
            response = self.messages[-1]
        check_text(text := answer_of(response), "response")
        # A log may hold its answer twice. Left in the prompt, the answer would support itself.
        last, own = (x[answer_start(x) :].strip() for x in (self.messages[-1]["content"], text))
        return self.unanswered() if last == own else self, text

    def _lacks(self, text: str, roles: Container[str] | None = None) -> bool:
        """Whether no turn of those `roles` holds the text. The assistant's own never count."""
        turns = (m for m in self.messages if roles is None or m["role"] in roles)
        given = (f"\n{turn['content'].strip()}\n" for turn in turns if turn["role"] != "assistant")
        sought = text if len(text := text.strip()) >= _DISTINCTIVE else f"\n{text}\n"
        return bool(text) and not any(sought in content for content in given)


Prompt = str | Sequence[Mapping[str, Any]] | Mapping[str, Any] | Conversation

_EXTRAS = ("tools", "documents", "template_options")
ADDITIONS = ("context", "system", *_EXTRAS, "enable_thinking")
"""The keywords of `Conversation.of`, which `score` and `generate` take too."""


def passage_of(passage: Any) -> str:
    """Text, or a retrieved document. One with more than a title and a text is kept whole."""
    if not isinstance(passage, Mapping):
        return "" if passage is None else text_of(passage)
    fields = {name: value for name, value in passage.items() if value not in (None, "", {})}
    title = [str(fields.pop("title"))] if "title" in fields else []
    match list(fields.items()):
        case [("text" | "content" | "contents" | "page_content", str(text))]:
            return "\n".join([*title, text])
    return as_json(without_nulls(passage))


def check_text(text: str, name: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise LemonError(
            f"The {name} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}."
        )
    try:
        text.encode()
    except UnicodeEncodeError as error:
        near = text[max(0, error.start - 20) : error.start]
        raise LemonError(f"The {name} has half a character after {near!r}.") from error


def _read_prompt(prompt: Any) -> Conversation:
    match prompt:
        case Conversation():
            return prompt
        case None:
            raise LemonError("The prompt is missing.")
        case "" | []:
            raise LemonError("The prompt is empty.")
        case {"messages": messages}:
            return Conversation.of(messages, **{name: prompt.get(name) for name in ADDITIONS})
        case [*passages] if all(isinstance(passage, str) for passage in passages):
            return Conversation([{"role": "user", "content": "\n\n".join(passages)}])
        case [*messages]:
            return Conversation(list(map(read_message, messages)))
        case {"role": _}:
            return Conversation([read_message(prompt)])
    text = text_of(prompt)
    return Conversation([{"role": "user", "content": text}], text=text)


def _items(value: Any) -> list[Any]:
    if hasattr(value, "tolist"):  # pandas gives arrays for lists.
        value = value.tolist()
    return (
        list(value) if isinstance(value, list | tuple) else [] if value in (None, "") else [value]
    )


def _read_tools(tools: list[Any]) -> list[Any]:
    """JSON schemas. transformers also takes functions, and describes them itself."""
    schemas = []
    for tool in tools:
        if callable(tool):
            from transformers.utils import get_json_schema

            tool = get_json_schema(tool)
        if not isinstance(tool, Mapping):
            raise LemonError(f"A tool is a JSON schema or a function, not {tool!r:.60}.")
        schemas.append(dict(tool))
    return schemas


def _read_document(document: Any) -> dict[str, Any]:
    return without_nulls(document) if isinstance(document, Mapping) else {"text": text_of(document)}


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _strings(item)


def _map_text(change: Callable[[str], str], value: Any) -> Any:
    if isinstance(value, dict):
        return {_map_text(change, key): _map_text(change, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_map_text(change, item) for item in value]
    return change(value) if isinstance(value, str) else value
