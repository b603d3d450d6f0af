"""An LLM with a monitor attached."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, overload

from transformers import PreTrainedModel, PreTrainedTokenizerBase

from lemon.attaching import scorer_for
from lemon.errors import DeclinedError, LemonError
from lemon.files.row import Row
from lemon.generation.generator import Generator
from lemon.generation.stream import Stream
from lemon.inputs import ADDITIONS, Inputs
from lemon.llm.conversation import Prompt
from lemon.llm.encoder import Encoder
from lemon.llm.running import device_of
from lemon.replaying import answer_reports, risk_reports
from lemon.report import Claim, Report, Span
from lemon.scorer import Scorer
from lemon.signature.cache import Probing
from lemon.trained import TrainedMonitor
from lemon.verification import verify


class Monitored:
    """Made by `Monitor.attach`. It keeps no state between calls, so threads may share it.

    A prompt is a string, a list of chat messages, a `Conversation`, or a row of a log or a table.
    A list of prompts is a batch. Each method also takes the keywords of `Conversation.of`, such as
    `context`, `tools` and `enable_thinking`, which apply to every prompt.
    """

    def __init__(
        self,
        monitor: TrainedMonitor,
        model: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        guard: TrainedMonitor | None = None,
    ) -> None:
        objectives = (monitor.objective, getattr(guard, "objective", None))
        if guard and objectives != ("hallucination", "jailbreak"):
            raise LemonError(
                'A guard is a jailbreak monitor, such as Monitor.load("jailbreak"), '
                "beside a hallucination monitor."
            )
        self.monitor, self.guard, self.model = monitor, guard, model
        self.encoder = Encoder(tokenizer)
        probing = Probing(model, self.encoder, verify(model, self.encoder))

        def scorer(monitor: TrainedMonitor) -> Scorer:
            own = replace(monitor, network=copy.deepcopy(monitor.network).to(device_of(model)))
            return scorer_for(own, probing)

        self.scorer, self.guard_scorer = scorer(monitor), scorer(guard) if guard else None

    @overload
    def score(self, prompt: Prompt | Row, response: Any = None, **additions: Any) -> Report: ...
    @overload
    def score(
        self, prompt: Sequence[Prompt | Row], response: Any = None, **additions: Any
    ) -> list[Report]: ...
    def score(self, prompt: Any, response: Any = None, **additions: Any) -> Report | list[Report]:
        """Score text that any LLM wrote, by replaying it through this one.

        Without a `response`, that is the row's own, or the last assistant turn. A jailbreak
        monitor takes none: `report.score` is the prompt's `risk`.
        """
        if unknown := additions.keys() - ADDITIONS:
            raise LemonError(
                f"`score` has no option `{min(unknown)}`. It takes {', '.join(ADDITIONS)}."
            )
        judges_prompts = self.monitor.objective == "jailbreak"
        if judges_prompts and response not in (None, []):
            raise LemonError("A jailbreak monitor scores the prompt alone: pass no response.")
        inputs = Inputs.of(prompt, response, additions)
        reports = risk_reports if judges_prompts else answer_reports
        return inputs.result(reports(self.model, self.encoder, self.scorer, inputs))

    @overload
    def generate(self, prompt: Prompt | Row, **options: Any) -> Report: ...
    @overload
    def generate(self, prompt: Sequence[Prompt | Row], **options: Any) -> list[Report]: ...
    def generate(
        self,
        prompt: Any,
        *,
        stop_at: float | None = None,
        decline_at: float | None = None,
        candidates: int = 1,
        lookahead: int = 4,
        on_token: Callable[[Span], None] | None = None,
        on_claim: Callable[[Claim], None] | None = None,
        **options: Any,
    ) -> Report | list[Report]:
        """Generate with the LLM's own `generate(**options)`.

        Args:
            stop_at: End the response at the first token that scores higher. That token is kept.
            decline_at: Write nothing for a prompt whose risk is higher. Without it, the guard only
                measures.
            candidates: If above 1, sample this many continuations and keep the best-scoring one.
            lookahead: How many tokens each of those continuations has.
            on_token: Called with each token as it is emitted. Not for batches.
            on_claim: Called with each claim as its sentence ends. Not for batches.
        """
        if self.monitor.objective == "jailbreak":
            raise LemonError(
                "A jailbreak monitor scores no tokens. To generate, make it the `guard` of a "
                "hallucination monitor."
            )
        additions = {name: options.pop(name) for name in ADDITIONS if name in options}
        inputs = Inputs.of(prompt, None, additions)
        generator = Generator(
            self.model,
            self.encoder,
            self.scorer,
            self.guard_scorer,
            stop_at,
            decline_at,
            candidates,
            lookahead,
            on_token,
            on_claim,
        )
        return inputs.result(generator.run(inputs, options))

    def stream(self, prompt: Prompt | Row, **options: Any) -> Stream:
        """Yield each token with its score as it is generated. Takes the options of `generate`.

        At its end, the stream has the `report`. A prompt that the guard declines raises
        `DeclinedError`.
        """

        def generate(on_token: Callable[[Span], None]) -> Report:
            report = self.generate(prompt, on_token=on_token, **options)
            if report.stop_reason == "declined":
                raise DeclinedError(
                    f"The guard declined the prompt, at a risk of {report.risk:.2f}."
                )
            return report

        return Stream(generate)
