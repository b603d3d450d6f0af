"""One call of `generate`, from its prompts to their reports."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from transformers import PreTrainedModel

from lemon.errors import LemonError, UnsupportedError
from lemon.generation.answer import Answer
from lemon.generation.decoding import Decoding
from lemon.generation.guard import Guard
from lemon.generation.guided import guide
from lemon.generation.options import Options
from lemon.generation.transcript import Transcript
from lemon.guarding.turns import Turns
from lemon.guarding.verdict import Unanswered
from lemon.inputs import Inputs
from lemon.llm.context import check_fits
from lemon.llm.conversation import Conversation
from lemon.llm.encoder import Encoder
from lemon.report import Claim, Report, Span
from lemon.scorer import Scorer


class _Prompt(NamedTuple):
    conversation: Conversation
    ids: list[int]
    boundary: int
    """Where the system turn ends. Only a guard needs it."""


@dataclass(frozen=True)
class Generator:
    """`Monitored.generate` describes the fields."""

    model: PreTrainedModel
    encoder: Encoder
    scorer: Scorer
    guard: Scorer | None
    stop_at: float | None
    decline_at: float | None
    candidates: int
    lookahead: int
    on_token: Callable[[Span], None] | None
    on_claim: Callable[[Claim], None] | None

    def __post_init__(self) -> None:
        for name, value in (("stop_at", self.stop_at), ("decline_at", self.decline_at)):
            if value is not None and not 0 <= value <= 1:
                raise LemonError(f"`{name}` is {value}, but scores lie between 0 and 1.")
        if self.decline_at is not None and not self.guard:
            raise LemonError("`decline_at` needs a jailbreak monitor as the `guard`.")
        if self.candidates < 1 or self.lookahead < 1:
            raise LemonError("`candidates` and `lookahead` must be 1 or more.")

    def run(self, inputs: Inputs, given: dict[str, Any]) -> list[Report]:
        if inputs.is_batch and (self.on_token or self.on_claim):
            raise UnsupportedError(
                "Tokens and claims can be streamed for one prompt, not for a batch."
            )
        if inputs.items[1:] and self.guard and given.get("streamer"):
            raise UnsupportedError("A `streamer` would see the rows that the guard declines.")
        options, encoder = Options(self.model, self.encoder.tokenizer, given), self.encoder

        def prepare(conversation: Conversation, _: str) -> _Prompt:
            split = encoder.split(conversation) if self.guard else (encoder.prompt(conversation), 0)
            check_fits(self.model, len(split[0]), options.given.get("max_new_tokens") or 1)
            return _Prompt(conversation, *split)

        prompts = inputs.map(prepare, answered=False)
        batches = [prompts] if self.candidates == 1 and prompts else [[one] for one in prompts]
        return [report for batch in batches for report in self._decode(batch, options)]

    def _decode(self, prompts: list[_Prompt], options: Options) -> list[Report]:
        guard, answers = self._guard(prompts), list(map(self._answer, prompts))
        transcripts = [
            Transcript(self.encoder.decode, self.stop_at, self.on_token, answer, self.on_claim)
            for answer in answers
        ]
        ids = [prompt.ids for prompt in prompts] * self.candidates
        decoding = Decoding(self.scorer, self.model, ids, options, guard)
        if self.candidates == 1:
            decoding.run(transcripts)
        else:
            guide(decoding, transcripts[0], self.lookahead)
        reports, threshold = [], self.scorer.calibration.threshold
        for row, done in enumerate(transcripts):
            done.finish()
            reason, review = done.stop_reason or "length", answers[row].review
            verdict = review.claims, review.score(t.score for t in done.tokens), threshold
            report = Report.of(done.tokens, *verdict, reason, done.answer_start)
            reports.append(replace(report, **guard.verdicts[row]._asdict()) if guard else report)
        return reports

    def _answer(self, prompt: _Prompt) -> Answer:
        return Answer(self.model, self.scorer, self.encoder, prompt.conversation, prompt.ids)

    def _guard(self, prompts: list[_Prompt]) -> Guard | None:
        if not self.guard:
            return None
        read = [
            Unanswered(x.conversation, Turns.of(self.encoder, x.ids, x.boundary)) for x in prompts
        ]
        return Guard(self.guard, read, 1.0 if self.decline_at is None else self.decline_at)
