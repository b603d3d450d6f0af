"""Judge prompts with a jailbreak monitor, from the prefill that generation makes anyway."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor
from transformers import PreTrainedModel

from lemon.attention.recording import Recording
from lemon.attention.replay import recorded
from lemon.guarding.verdict import Unanswered, Verdict
from lemon.llm.running import device_of
from lemon.scorer import Scorer


class AllDeclinedError(Exception):
    """Unwinds `generate()` before it chooses a token."""


class Guard:
    """The verdicts on one left-padded batch of `prompts`."""

    def __init__(self, scorer: Scorer, prompts: Sequence[Unanswered], decline_at: float) -> None:
        self.scorer, self.prompts, self.decline_at = scorer, prompts, decline_at
        self.exchanges = [prompt.turns.exchange for prompt in prompts]
        self.recording = Recording(scorer.layers, scorer.reads_edges, direction=scorer.direction)
        self.verdicts: list[Verdict] = []

    def declines(self, row: int) -> bool:
        """Guided generation has several rows for its one prompt."""
        return self.verdicts[row % len(self.verdicts)].risk > self.decline_at

    def end_pass(self, model: PreTrainedModel, logits: Float[Tensor, "batch 1 vocabulary"]) -> None:
        self.recording.end_pass(model)
        width = max(exchange.length for exchange in self.exchanges)
        if self.recording.length < width - 1:
            return
        for row, exchange in enumerate(self.exchanges):
            padded = [0] * (width - exchange.length) + exchange.prompt + exchange.response
            ids = torch.tensor(padded, device=device_of(model))
            graph = recorded(self.recording, row, ids, logits[row], exchange)
            [nodes] = self.scorer.nodes(graph)
            self.verdicts.append(self.prompts[row].verdict(self.scorer, nodes))
        self.recording.passes.clear()
        if min(verdict.risk for verdict in self.verdicts) > self.decline_at:
            raise AllDeclinedError
