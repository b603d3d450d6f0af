"""Write and score the answer to one request, from its row of each shared forward pass."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from lemon.attention.rows import AttentionCall
from lemon.claims.sentences import sentence_starts
from lemon.generation.answer import Answer, Piece
from lemon.generation.live import LiveGraph
from lemon.generation.options import Options
from lemon.generation.transcript import Transcript
from lemon.llm.context import check_fits, context_length
from lemon.llm.running import device_of
from lemon.nn.cache import Cache
from lemon.scorer import Node
from lemon.serving.config import Config
from lemon.serving.draft import Draft
from lemon.serving.events import Checked, Delta, Emit, End, Json
from lemon.serving.jobs import Job
from lemon.serving.pasts import Pasts
from lemon.serving.protocol import Completion, chunk_of, error_body, new_frame
from lemon.serving.sampling import Sampler

if TYPE_CHECKING:
    from lemon.monitored import Monitored

WAITING_TOKENS = 32
"""Text is sent at once. Its tokens are scored when their sentence ends, or so many wait."""


class Writing(Job):
    def __init__(
        self, monitored: "Monitored", request: Completion, emit: Emit, config: Config
    ) -> None:
        super().__init__(monitored, request.conversation(), emit)
        length, encoder = len(self.prompt), self.encoder
        room = (context_length(self.model) or length + config.max_new_tokens) - length
        self.limit = request.limit or min(config.max_new_tokens, room)
        check_fits(self.model, length, self.limit)
        self.positions += self.limit
        self.sampler, self.frame = Sampler(request, self.model), new_frame(config.llm)
        self.eos = Options(self.model, encoder.tokenizer, {}).eos
        stops = [request.stop] if isinstance(request.stop, str) else request.stop or []
        tools = {_name(tool) for tool in self.conversation.tools}
        self.draft = Draft(encoder, self.prompt, stops, tools)
        self.answer = Answer(self.model, self.scorer, encoder, self.conversation, self.prompt)
        self.transcript = Transcript(encoder.decode, answer=self.answer, on_claim=emit)
        self.ids, self.written = list(self.prompt), 0
        self.cache, self.nodes = Cache(), list[Node]()
        self.graph: LiveGraph | None = None
        self.sent, self.passed, self.sentence = 0, 0, 0
        """The characters sent, the tokens passed on, and the last sentence's start."""

    @property
    def usage(self) -> Json:
        return {
            "prompt_tokens": len(self.prompt),
            "completion_tokens": self.written,
            "total_tokens": len(self.prompt) + self.written,
        }

    @property
    def is_ready(self) -> bool:
        return not self.has_read

    def step(self, pasts: Pasts) -> None:
        """After the prompt, a batch takes over."""
        self.read_prompt(pasts)
        if self.has_read:
            first, scorer = (
                torch.zeros(1, dtype=torch.long, device=device_of(self.model)),
                self.scorer,
            )
            self.graph = LiveGraph(
                self.model, first, len(self.prompt), scorer.layers, scorer.reads_edges
            )
            self._send({"role": "assistant", "content": ""})

    def free(self) -> None:
        super().free()
        self.graph, self.answer.replayer = None, None

    def fail(self, reason: str) -> None:
        super().fail(reason)
        self.emit(End(error_body(reason, "generation_failed", "server_error")))

    def advance(self, token: int, calls: list[AttentionCall], logits: Tensor) -> None:
        """Take the next token, and this row of the pass that predicted it."""
        self.written += 1
        if token in self.eos:
            return self._finish("stop")
        self.ids.append(token)
        assert self.graph
        can_wait, draft = self.graph.take(calls, logits), self.draft
        draft.add(token)
        if draft.is_stopped or self.written == self.limit:
            return self._finish("stop" if draft.is_stopped else "length")
        self._send_text()
        *ended, self.sentence = sentence_starts(draft.steady_tokens_text, self.sentence)
        if ended or not can_wait or self.graph.held >= WAITING_TOKENS:
            self._score()
            self._pass_on()
        return None

    def _finish(self, reason: str) -> None:
        calls = self.draft.finish()
        self._send_text()
        self._score()
        self._pass_on(final=True)
        self.transcript.finish()
        if calls:
            self._send({"tool_calls": calls})
        self._send({}, "tool_calls" if calls and reason == "stop" else reason)
        review, self.is_over = self.answer.review, True
        self.emit(Checked(review.score(x.score for x in self.transcript.tokens), review.claims))
        self.emit(End())

    def _score(self) -> None:
        if self.graph and self.graph.held:
            ids = torch.tensor([self.ids], device=device_of(self.model))
            self.nodes += self.scorer.nodes(self.graph.nodes(ids), self.cache)[0]

    def _pass_on(self, final: bool = False) -> None:
        """Only content is judged. At the end, that may be the start of a token."""
        steady, pieces = self.draft.steady, []
        waiting = zip(self.draft.tokens[self.passed :], self.nodes[self.passed :], strict=True)
        for (token_id, raw, end), node in waiting:
            if end > steady and not (final and (raw := raw[: steady - end])):
                break
            pieces.append(Piece(token_id, raw, node))
        self.passed += len(pieces)
        self.transcript.take(pieces)
        if self.answer.replayer:  # An answer that follows reasoning is replayed, in another cache.
            self.positions = 2 * (len(self.prompt) + self.limit)

    def _send_text(self) -> None:
        if text := self.draft.text[self.sent : self.draft.steady]:
            self.sent += len(text)
            self._send({"content": text})

    def _send(self, delta: Json, finish_reason: str | None = None) -> None:
        self.emit(Delta(chunk_of(self.frame, delta, finish_reason)))


def _name(tool: Json) -> str:
    function = tool.get("function")
    return str((function if isinstance(function, dict) else tool).get("name"))
