"""Run `generate()` with a stopping criterion that scores each token as it is chosen."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedModel, StoppingCriteriaList

from lemon.context import check_fits
from lemon.generation.live import LiveGraph
from lemon.generation.options import Options
from lemon.generation.transcript import Transcript
from lemon.nn.cache import Cache
from lemon.report import finite
from lemon.scorer import Scorer
from lemon.text import left_pad


class Decoding:
    """The monitor's state for one batch of prompts."""

    def __init__(
        self,
        scorer: Scorer,
        model: PreTrainedModel,
        prompts: Sequence[list[int]],
        options: Options,
    ) -> None:
        self.scorer, self.model, self.options = scorer, model, options
        self.ids, self.mask = left_pad(prompts, options.pad, model.device)
        self.prompt_length = self.ids.shape[1]
        check_fits(model, self.prompt_length, options.given.get("max_new_tokens") or 1)
        self.graph = LiveGraph(model, (1 - self.mask).sum(1), self.prompt_length)
        self.cache = Cache()

    def run(self, transcripts: Sequence[Transcript], **overrides: Any) -> None:
        """Continue `self.ids`, writing each batch row into its transcript."""

        def step(ids: Tensor, llm_scores: Any, **_: Any) -> Tensor:
            check_fits(self.model, self.prompt_length, ids.shape[1] - self.prompt_length)
            with torch.inference_mode(), torch.autocast(ids.device.type, enabled=False):
                node = self.graph.node(ids, self.scorer.layers, self.scorer.reads_edges)
                scores = finite(self.scorer.scores(node, self.cache)[:, 0].tolist())
            halted = self.options.criteria(ids, llm_scores).tolist()
            rows = zip(transcripts, ids[:, -1].tolist(), scores, halted, strict=True)
            for transcript, token_id, score, halt in rows:
                if token_id in self.options.eos:
                    transcript.stop("eos")
                transcript.add(token_id, score)
                transcript.stop("stopping_criteria" if halt else None)
            return torch.tensor([t.stop_reason is not None for t in transcripts], device=ids.device)

        mask = torch.ones_like(self.ids)
        mask[:, : self.prompt_length] = self.mask
        overrides["stopping_criteria"] = StoppingCriteriaList([step])
        with self.graph.watching():
            output = self.model.generate(
                self.ids, attention_mask=mask, **self.options.arguments() | overrides
            )
        self.ids = getattr(output, "sequences", output)
