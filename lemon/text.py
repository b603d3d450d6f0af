"""Turn prompts and responses into token ids, keeping what users typed as text."""

import re
import uuid
from collections.abc import Sequence
from typing import NamedTuple

import torch
from jaxtyping import Int
from jinja2 import TemplateError
from tokenizers import Tokenizer
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from lemon.errors import LemonError, UnsupportedError
from lemon.prompt import Prompt, check_prompt, check_text


class Encoded(NamedTuple):
    """A response's tokens. Token i is `text[ends[i - 1]:ends[i]]`, so the tokens tile the text.

    A character that takes several tokens belongs to the last; the others are empty.
    """

    ids: list[int]
    ends: list[int]


class Encoder:
    """Tokenizes for one LLM. Special tokens come from the chat template alone."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase) -> None:
        if not tokenizer.is_fast:
            raise UnsupportedError(f"{type(tokenizer).__name__} gives no character offsets.")
        self.tokenizer = tokenizer
        # Private copies, because transformers changes the shared one's settings on each call.
        self.markup, self.plain = (_copy(tokenizer, literal) for literal in (False, True))
        added = self.markup.get_added_tokens_decoder().values()
        specials = sorted((token.content for token in added if token.special), key=len)
        self._special = re.compile("|".join(map(re.escape, reversed(specials))) or "(?!)")
        self._mark = uuid.uuid4().hex

    def prompt(self, prompt: Prompt) -> list[int]:
        """The ids up to where the response starts. A string is one user turn of a chat model."""
        check_prompt(prompt)
        if not isinstance(prompt, str):
            ids = self._chat([dict(message) for message in prompt])
        elif not self.tokenizer.chat_template:
            ids = self._document(prompt)
        elif self._is_templated(prompt):
            ids = self._with_template_bos(self.markup.encode(prompt, add_special_tokens=False).ids)
        else:
            ids = self._chat([{"role": "user", "content": prompt}])
        if not ids:
            raise LemonError("The prompt has no tokens.")
        return ids

    def response(self, text: str) -> Encoded:
        check_text(text, "response")
        encoding = self.plain.encode(text, add_special_tokens=False)
        ends, end = [], 0
        for (_, stop), (start, _) in zip(encoding.offsets, encoding.offsets[1:], strict=False):
            end = max(end, min(stop, start))
            ends.append(end)
        return Encoded(encoding.ids, [*ends, len(text)] if encoding.ids else [])

    def _document(self, text: str) -> list[int]:
        bos = self.tokenizer.bos_token
        adds_bos = self.plain.encode("").ids[:1] == [self.tokenizer.bos_token_id]
        ids = self.plain.encode(text.removeprefix(bos or ""), add_special_tokens=False).ids
        wants_bos = bos and (adds_bos or text.startswith(bos))
        return [self.tokenizer.bos_token_id, *ids] if wants_bos else ids

    def _chat(self, messages: list[dict[str, str]]) -> list[int]:
        if not self.tokenizer.chat_template:
            turns = [f"{m['role'].capitalize()}: {m['content']}" for m in messages]
            return self._document("\n\n".join([*turns, "Assistant:"]))
        # Special tokens that the user typed pass through the template as marked hexadecimal.
        hidden = [{**m, "content": self._special.sub(self._hide, m["content"])} for m in messages]
        ids = []
        for index, piece in enumerate(self._render(hidden).split(self._mark)):
            tokenizer = self.plain if index % 2 else self.markup
            text = bytes.fromhex(piece).decode() if index % 2 else piece
            ids += tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    def _hide(self, match: re.Match[str]) -> str:
        return self._mark + match[0].encode().hex() + self._mark

    def _render(self, messages: list[dict[str, str]]) -> str:
        """Apply the template. If it refuses or drops a system turn, that joins the next turn."""
        first, *rest = messages
        can_merge = first["role"] == "system" and rest
        try:
            text = str(
                self.tokenizer.apply_chat_template(
                    messages, tokenize=False, add_generation_prompt=True
                )
            )
            if not can_merge or first["content"].strip() in text:
                return text
        except TemplateError as error:
            if not can_merge:
                raise LemonError(f"The LLM's chat template refused the prompt: {error}") from error
        merged = {**rest[0], "content": f"{first['content']}\n\n{rest[0]['content']}"}
        return self._render([merged, *rest[1:]])

    def _frame(self) -> list[str]:
        """What the template puts before and after a user's turn."""
        return self._render([{"role": "user", "content": self._mark}]).split(self._mark)

    def _is_templated(self, text: str) -> bool:
        before, *_, after = self._frame()
        bos = self.tokenizer.bos_token or ""

        def opening(text: str) -> list[int]:
            return self.markup.encode(text[:200], add_special_tokens=False).ids[:1]

        openings = (opening(before), opening(before.removeprefix(bos)))
        return bool(after.strip()) and after.strip() in text and opening(text) in openings

    def _with_template_bos(self, ids: list[int]) -> list[int]:
        bos = self.tokenizer.bos_token
        lacks_bos = (
            bos and self._frame()[0].startswith(bos) and ids[0] != self.tokenizer.bos_token_id
        )
        return [self.tokenizer.bos_token_id, *ids] if lacks_bos else ids


def left_pad(
    prompts: Sequence[list[int]], pad: int, device: torch.device
) -> tuple[Int[Tensor, "batch position"], Int[Tensor, "batch position"]]:
    """The ids and their attention mask."""
    width = max(map(len, prompts))
    ids = [[pad] * (width - len(prompt)) + prompt for prompt in prompts]
    mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]
    return torch.tensor(ids, device=device), torch.tensor(mask, device=device)


def _copy(tokenizer: PreTrainedTokenizerBase, literal: bool) -> Tokenizer:
    backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    backend.no_truncation()
    backend.no_padding()
    backend.encode_special_tokens = literal
    return backend
