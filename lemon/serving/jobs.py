"""What every request's work has in common: a prompt, which is read a piece at a time."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import torch

from lemon.attention.recording import Recording
from lemon.attention.tap import tap
from lemon.errors import ContextError
from lemon.generation.guard import Guard
from lemon.guarding.turns import Turns
from lemon.guarding.verdict import Unanswered
from lemon.llm.context import check_fits, context_length
from lemon.llm.conversation import Conversation
from lemon.llm.messages import as_json
from lemon.llm.running import Past, device_of
from lemon.serving.events import Emit, Failed
from lemon.serving.pasts import Pasts

if TYPE_CHECKING:
    from lemon.monitored import Monitored

PIECE = 512
"""The most tokens that one request runs before the others get their turn."""
LONGEST_TOKEN = 64
"""A text with more characters than this for each place in the context is refused untokenized."""


class Job(ABC):
    """It is made on any thread. From then on, only the engine's calls its methods."""

    def __init__(self, monitored: "Monitored", conversation: Conversation, emit: Emit) -> None:
        self.monitored, self.conversation, self.emit = monitored, conversation, emit
        self.model, self.encoder, self.scorer = monitored.model, monitored.encoder, monitored.scorer
        self.check_characters(len(as_json(conversation.to_json())))
        self.guard: Guard | None = None
        if monitored.guard_scorer:
            self.prompt, boundary = self.encoder.split(conversation)
            unanswered = Unanswered(conversation, Turns.of(self.encoder, self.prompt, boundary))
            self.guard = Guard(monitored.guard_scorer, [unanswered], decline_at=1)
        else:
            self.prompt = self.encoder.prompt(conversation)
        check_fits(self.model, len(self.prompt), 1)
        self.positions = len(self.prompt)
        """How many it expects to hold."""
        self.past: Past | None = None
        self.cached = 0
        """How many of the prompt's positions an earlier request had run."""
        self.has_read, self.is_over = False, False

    def check_characters(self, count: int) -> None:
        if (context := context_length(self.model)) and count > LONGEST_TOKEN * context:
            raise ContextError(
                f"A text has {count:,} characters, but the LLM's context is {context} tokens."
            )

    @property
    @abstractmethod
    def is_ready(self) -> bool:
        """Whether `step` has anything to do."""

    @abstractmethod
    def step(self, pasts: Pasts) -> None: ...

    def fail(self, reason: str) -> None:
        self.is_over = True
        self.emit(Failed(reason))

    def free(self) -> None:
        """It is over, but its request may still hold it for a while."""
        self.past, self.guard = None, None

    def read_prompt(self, pasts: Pasts) -> None:
        """Run the next piece. The last token is left, as its pass predicts the answer's first."""
        ids, guard = self.prompt[:-1], self.guard
        if self.past is None:
            # The guard needs the queries of every position after the system turn.
            self.past = pasts.longest(ids[: len(guard.exchanges[0].prompt) - 1] if guard else ids)
            self.cached = self.past.length
            if guard:
                guard.recording.length = self.cached
        if piece := ids[self.past.length :][: PIECE if pasts.is_plain else None]:
            self._run(self.past, piece)
            if guard and pasts.is_plain:
                _share_keys(guard.recording)
        if self.past.length == len(ids):
            pasts.keep(ids, self.past)
            if guard:
                last = pasts.start_of(self.past, len(ids))
                if not last.length:  # An LLM whose past cannot be copied starts again.
                    guard.recording.length, guard.recording.passes = 0, []
                self._run(last, self.prompt[last.length :])
                self.emit(guard.verdicts[0])
            self.has_read = True

    def _run(self, past: Past, ids: list[int]) -> None:
        row = torch.tensor([ids], device=device_of(self.model))
        if not (guard := self.guard):
            past.run(row, keep=1)
            return
        with tap(self.model, guard.recording.observe):
            logits = past.run(row, keep=1, every_query=True)
        guard.end_pass(self.model, logits)


def _share_keys(recording: Recording) -> None:
    """Each pass has a copy of all the keys so far, and the last one's can serve every pass."""
    for _, end, calls, _ in recording.passes[:-1]:
        pairs = zip(calls, recording.passes[-1].calls, strict=True)
        calls[:] = [call._replace(key=last.key[:, :, :end]) for call, last in pairs]
