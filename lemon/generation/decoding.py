"""Run `generate()` with a stopping criterion that scores the tokens it chooses."""

from collections.abc import Sequence
from functools import lru_cache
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
from lemon.scorer import Scorer, listed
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
        # Copying to the device also waits for it, so that is done only when a row stops.
        stops = lru_cache(1)(lambda rows: torch.tensor(rows, device=self.ids.device))

        def step(ids: Tensor, llm_scores: Any, **_: Any) -> Tensor:
            self.ids = ids  # The output may lack the last token: on MPS, stops are noticed late.
            check_fits(self.model, self.prompt_length, ids.shape[1] - self.prompt_length)
            can_wait = self.graph.hold()
            chosen = torch.stack([ids[:, -1], self.options.criteria(ids, llm_scores)], dim=1)
            is_due = urgent or not can_wait or self.graph.held * len(ids) >= WAITING_TOKENS
            chosen, nodes = _to_host(chosen, self._nodes() if is_due else None)
            rows = zip(transcripts, chosen.tolist(), strict=True)
            for row, (transcript, (token_id, halt)) in enumerate(rows):
                if self.guard and self.guard.declines(row):
                    transcript.stop("declined")
                if token_id in self.options.eos:
                    transcript.stop("eos")
                transcript.add(token_id)
                transcript.stop("stopping_criteria" if halt else None)
            if nodes is not None:
                _settle(transcripts, nodes)
            if streamer:
                streamer.put(chosen[:, 0])
            self.graph.awaited = 1
            return stops(tuple(transcript.stop_reason is not None for transcript in transcripts))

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
            _settle(transcripts, self._nodes())

    @torch.inference_mode()
    def _nodes(self) -> Tensor:
        return self.scorer.on_device(self.graph.nodes(self.ids), self.cache)


def _to_host(chosen: Tensor, nodes: Tensor | None) -> tuple[Tensor, Tensor | None]:
    """In one copy, so the monitor's work is queued behind the LLM's before the host waits."""
    if nodes is None:
        return chosen.cpu(), None
    # Float32 holds every integer up to 16 million, and so every token id.
    both = torch.cat([chosen.to(nodes.device, torch.float32), nodes.flatten(1)], dim=1).cpu()
    return both[:, :2].long(), both[:, 2:].reshape_as(nodes)


def _settle(transcripts: Sequence[Transcript], nodes: Tensor) -> None:
    for transcript, row in zip(transcripts, listed(nodes), strict=True):
        transcript.settle(row)
