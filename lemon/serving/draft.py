"""An answer's text as the LLM writes it: what may be sent, and where its content ends."""

import json
import re
import uuid
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lemon.generation.answer import CUE_TOKENS
from lemon.generation.spelling import Speller
from lemon.llm.channels import Channels
from lemon.llm.encoder import Encoder
from lemon.llm.messages import as_json
from lemon.llm.reasoning import blocks_end
from lemon.serving.events import Json

_CALL = re.compile(
    r'\s{0,4}(?:<tool_call>|(?:```(?:json)?\s?)?\[?\s{0,4}\{\s{0,8}"(?:name|type|arguments)")'
)
_LONGEST_CALL_START = 40


class Token(NamedTuple):
    id: int
    raw: str
    """Its plain decoding. The text shows reasoning between marks, and hides other markup."""
    end: int


class Draft:
    """The content ends at a stop string, or where the LLM starts to call one of the `tools`."""

    def __init__(
        self, encoder: Encoder, prompt: list[int], stops: list[str], tools: Collection[str]
    ) -> None:
        self.spell, self.stops, self.tools = Speller(encoder.decode), stops, tools
        cue = encoder.decode(prompt[-CUE_TOKENS:], specials=True)
        self.channels = Channels(encoder.tokens, cue)
        self.margin = max([_LONGEST_CALL_START * bool(tools), *(len(x) - 1 for x in stops)])
        self.text, self.tokens, self.is_stopped = "", list[Token](), False
        self.call: int | None = None
        """Where something begins that looks like a call."""
        self.steady = 0
        """Up to here, the text is content whatever follows."""

    @property
    def steady_tokens_text(self) -> str:
        """The text of the tokens that are content as a whole."""
        ends = (token.end for token in reversed(self.tokens) if token.end <= self.steady)
        return self.text[: next(ends, 0)]

    def add(self, token_id: int) -> None:
        raw = self.spell(token_id)
        self.text += self.channels.shown(token_id, raw) or ""
        self.tokens.append(Token(token_id, raw, len(self.text)))
        if found := [at for stop in self.stops if (at := self.text.find(stop, self.steady)) >= 0]:
            self.text, self.is_stopped = self.text[: min(found)], True
        if self.tools and self.call is None:
            opener = self.channels.opener
            answer = blocks_end(opener + self.text) - len(opener)
            match = _CALL.search(self.text, max(answer, self.steady))
            self.call = match.start() if match else None
        end = len(self.text) - self.margin if self.call is None else self.call
        self.steady = max(self.steady, end)

    def finish(self) -> list[Json]:
        """Any calls, in OpenAI's shape. Text that only looked like one stays content."""
        calls = [] if self.call is None else list(self._calls(self.text[self.call :]))
        self.steady = self.steady if calls else len(self.text)
        return [
            {"index": index, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": call}
            for index, call in enumerate(calls)
        ]

    def _calls(self, text: str) -> Iterator[Json]:
        start = 0
        while (start := text.find("{", start)) >= 0:
            try:
                value, end = json.JSONDecoder().raw_decode(text, start)
            except ValueError, RecursionError:
                return
            start, value = end, value.get("function") if "name" not in value else value
            if isinstance(value, dict) and str(value.get("name")) in self.tools:
                arguments = value.get("arguments", value.get("parameters", {}))
                spelled = arguments if isinstance(arguments, str) else as_json(arguments)
                yield {"name": value["name"], "arguments": spelled}
