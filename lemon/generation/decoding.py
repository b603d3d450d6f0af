"""Run `generate()` with a stopping criterion that scores the tokens it chooses."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedModel, StoppingCriteriaList

from lemon.generation.guard import AllDeclinedError, Guard
from lemon.generation.live import LiveGraph
from lemon.generation.options import Options
from lemon.generation.transcript import Transcript
from lemon.llm.context import check_fits
from lemon.llm.running import device_of, last_logits, unwrapped
from lemon.llm.sequences import left_pad
from lemon.nn.cache import Cache
from lemon.scorer import Scorer
from lemon.verification import require

WAITING_TOKENS = 64
"""When nothing acts on each score at once, this many tokens of a batch are scored together."""


class Decoding:
    """The monitors' state for one batch of prompts."""

    def __init__(
        self,
        scorer: Scorer,
        model: PreTrainedModel,
        prompts: Sequence[list[int]],
        options: Options,
        guard: Guard | None,
    ) -> None:
        self.scorer, self.model, self.options, self.guard = scorer, model, options, guard
        require(model, "generation")
        if len(set(map(len, prompts))) > 1:
            require(model, "batches")
        self.ids, self.mask = left_pad(prompts, options.pad, device_of(model))
        self.prompt_length = self.ids.shape[1]
        check_fits(model, self.prompt_length, options.given.get("max_new_tokens") or 1)
        self.graph = LiveGraph(
            model,
            (1 - self.mask).sum(1),
            self.prompt_length,
            scorer.layers,
            scorer.reads_edges,
            guard,
        )
        self.cache = Cache()

    def run(self, transcripts: Sequence[Transcript], cached: int = 0, **overrides: Any) -> None:
        """Continue `self.ids`, writing each batch row into its transcript.

        A cache among the `overrides` holds the first `cached` positions.
        """
        streamer = self.options["streamer"]  # Fed from here, where it may safely call the LLM.
        urgent = any(transcript.is_urgent for transcript in transcripts)

        def step(ids: Tensor, llm_scores: Any, **_: Any) -> Tensor:
            self.ids = ids  # The output may lack the last token: on MPS, stops are noticed late.
            check_fits(self.model, self.prompt_length, ids.shape[1] - self.prompt_length)
            can_wait = self.graph.hold()
            halted = self.options.criteria(ids, llm_scores).tolist()
            rows = zip(transcripts, ids[:, -1].tolist(), halted, strict=True)
            for row, (transcript, token_id, halt) in enumerate(rows):
                if self.guard and self.guard.declines(row):
                    transcript.stop("declined")
                if token_id in self.options.eos:
                    transcript.stop("eos")
                transcript.add(token_id)
                transcript.stop("stopping_criteria" if halt else None)
            if urgent or not can_wait or self.graph.held * len(ids) >= WAITING_TOKENS:
                self._score(ids, transcripts)
            if streamer:
                streamer.put(ids[:, -1].cpu())
            self.graph.awaited = 1
            return torch.tensor([t.stop_reason is not None for t in transcripts], device=ids.device)

        mask = torch.ones_like(self.ids)
        mask[:, : self.prompt_length] = self.mask
        overrides["stopping_criteria"] = StoppingCriteriaList([step])
        if self.guard and unwrapped(self.model)._supports_logits_to_keep():
            overrides["logits_to_keep"] = last_logits(1)
        if streamer:
            streamer.put(self.ids.cpu())
        try:
            with self.graph.watching(self.ids.shape[1] - cached):
                self.model.generate(
                    self.ids, attention_mask=mask, **self.options.arguments() | overrides
                )
        except AllDeclinedError:
            for transcript in transcripts:
                transcript.stop("declined")
        if streamer:
            streamer.end()
        if self.graph.held:
            self._score(self.ids, transcripts)

    def _score(self, ids: Tensor, transcripts: Sequence[Transcript]) -> None:
        with torch.inference_mode():
            nodes = self.scorer.nodes(self.graph.nodes(ids), self.cache)
        for transcript, row in zip(transcripts, nodes, strict=True):
            transcript.settle(row)
