"""An LLM with a monitor attached."""

import copy
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import replace
from typing import Any, overload

from torch import nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from lemon.attention.replay import Exchange, depth, replay
from lemon.errors import LemonError, UnsupportedError
from lemon.generation.decoding import Decoding
from lemon.generation.guided import guide
from lemon.generation.options import Options
from lemon.generation.stream import iterate
from lemon.generation.transcript import Transcript
from lemon.monitor import Monitor
from lemon.prompt import Prompt
from lemon.report import Report, Span, finite
from lemon.scorer import Scorer
from lemon.signature.cache import signature
from lemon.text import Encoder


class Monitored:
    """Made by `Monitor.attach`. It keeps no state between calls, so threads may share it.

    A prompt is a string or a list of chat messages.
    """

    def __init__(
        self, monitor: Monitor, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase
    ) -> None:
        if model.config.is_encoder_decoder or not model.can_generate():
            raise UnsupportedError(f"{type(model).__name__} is not a causal language model.")
        if any(isinstance(m, nn.Dropout) and m.training and m.p for m in model.modules()):
            raise LemonError("The LLM is in training mode, with dropout on. Call `model.eval()`.")
        self.monitor = replace(monitor, network=copy.deepcopy(monitor.network).to(model.device))
        self.model = model
        self.encoder = Encoder(tokenizer)
        self.scorer = Scorer(self.monitor, depth(model), lambda: signature(model, self.encoder))

    def score(self, prompt: Prompt, response: str) -> Report:
        """Score text that any LLM wrote, by replaying it through this one."""
        prompt_ids, (ids, ends) = self.encoder.prompt(prompt), self.encoder.response(response)
        tokens = []
        if ids:
            scorer, exchange = self.scorer, Exchange(prompt_ids, ids)
            [graph] = replay(self.model, [exchange], scorer.layers, scorer.reads_edges)
            scores = finite(scorer.scores(graph)[0].tolist())
            for start, end, score in zip([0, *ends], ends, scores, strict=False):
                tokens.append(Span(start, end, response[start:end], score))
        return Report.of(tokens, self.monitor.threshold)

    @overload
    def generate(self, prompt: Prompt, **options: Any) -> Report: ...
    @overload
    def generate(self, prompt: Sequence[Prompt], **options: Any) -> list[Report]: ...
    def generate(
        self,
        prompt: Prompt | Sequence[Prompt],
        *,
        stop_at: float | None = None,
        candidates: int = 1,
        lookahead: int = 4,
        on_token: Callable[[Span], None] | None = None,
        **options: Any,
    ) -> Report | list[Report]:
        """Generate with the LLM's own `generate(**options)`. A list of prompts is a batch.

        Args:
            stop_at: End the response at the first token that scores higher. That token is kept.
            candidates: If above 1, sample this many continuations and keep the best-scoring one.
            lookahead: How many tokens each of those continuations has.
            on_token: Called with each token as it is emitted. Not for batches.
        """
        if stop_at is not None and not 0 <= stop_at <= 1:
            raise LemonError(f"`stop_at` is {stop_at}, but scores lie between 0 and 1.")
        if candidates < 1 or lookahead < 1:
            raise LemonError("`candidates` and `lookahead` must be 1 or more.")
        batch = _as_batch(prompt)
        if batch and on_token:
            raise UnsupportedError("Tokens can be streamed for one prompt, not for a batch.")
        settings = Options(self.model, self.encoder.tokenizer, options)
        prompts = [self.encoder.prompt(one) for one in batch or [prompt]]
        transcripts = [Transcript(self.encoder.decode, stop_at, on_token) for _ in prompts]
        if candidates == 1:
            Decoding(self.scorer, self.model, prompts, settings).run(transcripts)
        else:
            for ids, transcript in zip(prompts, transcripts, strict=True):
                decoding = Decoding(self.scorer, self.model, [ids] * candidates, settings)
                guide(decoding, transcript, lookahead)
        threshold = self.monitor.threshold
        reports = [Report.of(t.tokens, threshold, t.stop_reason or "length") for t in transcripts]
        return reports if batch else reports[0]

    def stream(self, prompt: Prompt, **options: Any) -> Generator[Span, None, None]:
        """Yield each token with its score as it is generated. Takes the options of `generate`."""
        return iterate(lambda on_token: self.generate(prompt, on_token=on_token, **options))


def _as_batch(prompt: Any) -> list[Any]:
    """The prompts of a batch, or [] for a single prompt."""
    is_batch = isinstance(prompt, list | tuple) and prompt and not isinstance(prompt[0], Mapping)
    return list(prompt) if is_batch else []
