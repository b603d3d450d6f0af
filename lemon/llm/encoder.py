"""Turn conversations and responses into token ids, keeping what users typed as text."""

import copy
import math
import uuid
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple, Self

from transformers import PreTrainedTokenizerBase

from lemon.claims.passages import Passages
from lemon.errors import LemonError, UnsupportedError
from lemon.llm.conversation import Conversation, Prompt, check_text
from lemon.llm.messages import SYSTEM_ROLES, Message
from lemon.llm.reasoning import answer_start, closed, left_open
from lemon.llm.sequences import common_prefix
from lemon.llm.template import Rendering, Template
from lemon.llm.templated import Frame
from lemon.llm.tokens import Tokens

FIXED_DATE = date(2026, 1, 1)
"""What a template prints as today's date wherever a result must be the same tomorrow."""

_TYPED = uuid.uuid4().hex
"""Special tokens that the user typed pass through the template as hexadecimal between two."""


class Encoded(NamedTuple):
    """A response's tokens. Token i is `text[ends[i - 1]:ends[i]]`, so the tokens tile the text.

    A character that takes several tokens belongs to the last; the others are empty.
    """

    ids: list[int]
    ends: list[int]


class Placed(NamedTuple):
    """A response's answer, where the template would put it. Any reasoning is left out."""

    prompt: list[int]
    ids: list[int]
    ends: list[int]
    """Offsets into the whole response."""
    start: int
    """Where the answer begins in the response."""


class Encoder:
    """Tokenizes for one LLM. Special tokens come from the chat template alone."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase, date: date | None = None) -> None:
        self.tokenizer, self.tokens = tokenizer, Tokens(tokenizer)
        self.template = Template(tokenizer, date)

    def undated(self) -> Self:
        """A copy whose template prints the same date every day."""
        twin = copy.copy(self)
        twin.template = Template(self.tokenizer, FIXED_DATE)
        return twin

    def prompt(self, prompt: Prompt) -> list[int]:
        """The ids from which the LLM generates. A string is one user turn of a chat LLM."""
        return self._ids(self._render(Conversation.of(prompt)).cued)

    def exchange(self, prompt: Prompt, response: str) -> Placed:
        """The ids with which to replay a response."""
        check_text(response, "response")
        cued, placed = self._render(Conversation.of(prompt))
        start = answer_start(response, left_open(cued))
        answer, space = response[start:], ""
        # White space that the template adds after the cue is what a generated answer starts with.
        if placed.startswith(cued) and placed[len(cued) :].isspace():
            if answer[:1].isspace():
                placed = cued
            elif answer and placed.endswith(" "):
                placed, space = placed[:-1], " "
        ids, ends = self.response(space + answer)
        return Placed(self._ids(placed), ids, [start + end - len(space) for end in ends], start)

    def split(self, prompt: Prompt) -> tuple[list[int], int]:
        """The prompt's ids, and how many come before the first turn that is not the system's.

        Those include that turn's header, and any system turn that the template supplies.
        """
        conversation = Conversation.of(prompt)
        ids, messages = self.prompt(conversation), conversation.messages
        if conversation.is_text and not self.tokenizer.chat_template:
            return ids, 1
        if self._is_templated(conversation):
            raise LemonError(
                "The prompt is already templated, so its system turn cannot be told from the "
                "rest. Pass a list of messages."
            )
        system = len(list(takewhile(lambda message: message["role"] in SYSTEM_ROLES, messages)))
        if system == len(messages):
            raise LemonError("The prompt has only a system turn, so there is no attack to judge.")

        def changed(index: int, text: str) -> list[int]:
            turn: Message = messages[index] | {"content": text}
            turns = [*messages[:index], turn, *messages[index + 1 :]]
            return self.prompt(replace(conversation, messages=turns, text=None))

        boundary = max(1, len(common_prefix([ids, changed(system, "a"), changed(system, "1")])))
        if system and changed(0, f"a{messages[0]['content']}")[:boundary] == ids[:boundary]:
            raise UnsupportedError(
                "The LLM's chat template moves the system turn behind an earlier turn. "
                "Pass only the system turn and the last user turn."
            )
        return ids, boundary

    def response(self, text: str) -> Encoded:
        backend = self.tokens.backend(literal=True, continued=True)
        encoding = backend.encode(text, add_special_tokens=False)
        ends, end = [], 0
        for (_, stop), (start, _) in zip(encoding.offsets, encoding.offsets[1:], strict=False):
            end = max(end, min(stop, start))
            ends.append(end)
        return Encoded(encoding.ids, [*ends, len(text)] if encoding.ids else [])

    def decode(self, ids: list[int], specials: bool = False) -> str:
        """The inverse of `response`."""
        return self.tokens.backend(literal=True, continued=True).decode(ids, not specials)

    def passages(self, ids: list[int]) -> Passages:
        return Passages.of(self.pieces(ids))

    def pieces(self, ids: list[int]) -> list[str]:
        """The text of each of a prompt's tokens. That of a special token is a line break."""
        backend, distinct = self.tokens.backend(literal=True, continued=True), list(set(ids))
        alone = dict(zip(distinct, backend.decode_batch([[i] for i in distinct]), strict=True))
        pieces: list[str] = []
        for is_partial, group in groupby(ids, lambda token: "\ufffd" in alone[token]):
            run = list(group)
            if is_partial:
                text, count = self.decode(run), len(run)
                cuts = (math.ceil(len(text) * index / count) for index in range(count + 1))
                pieces += (text[start:end] for start, end in pairwise(cuts))
            else:
                pieces += (alone[token] or "\n" for token in run)
        return pieces

    @cached_property
    def _frame(self) -> Frame:
        return Frame(self.template)

    def _is_templated(self, conversation: Conversation) -> bool:
        text = conversation.text
        return bool(text and self.tokenizer.chat_template and self._frame.holds(text))

    def _render(self, conversation: Conversation) -> Rendering:
        if self._is_templated(conversation):
            if not conversation.is_text:
                raise LemonError(
                    "The prompt is already templated, so no context, system turn, tools or "
                    "documents can be added to it. Pass a list of messages."
                )
            return self._frame.completed(str(conversation.text))
        if self.tokenizer.chat_template:
            return self.template.render(conversation.mapped(self._hide))
        if conversation.is_text:
            return Rendering(str(conversation.text), closed(str(conversation.text)))
        return self.template.render(conversation)

    def _hide(self, text: str) -> str:
        return self.tokens.special.sub(lambda m: _TYPED + m[0].encode().hex() + _TYPED, text)

    def _ids(self, text: str) -> list[int]:
        ids = self._chat_ids(text) if self.tokenizer.chat_template else self._document_ids(text)
        if not ids:
            raise LemonError("The prompt has no tokens.")
        return ids

    def _chat_ids(self, text: str) -> list[int]:
        ids = []
        for index, piece in enumerate(text.split(_TYPED)):
            typed = index % 2 == 1
            piece = bytes.fromhex(piece).decode() if typed else piece
            ids += self.tokens.ids(piece, literal=typed, continued=index > 0)
        return ids

    def _document_ids(self, text: str) -> list[int]:
        bos, bos_id = self.tokenizer.bos_token, self.tokenizer.bos_token_id
        adds_bos = self.tokens.backend(literal=True).encode("").ids[:1] == [bos_id]
        ids = self.tokens.ids(text.removeprefix(bos or ""), literal=True)
        return [bos_id, *ids] if bos and (adds_bos or text.startswith(bos)) else ids
