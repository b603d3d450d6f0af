"""Choose one request's next token."""

import torch
from jaxtyping import Float, Int
from torch import Tensor
from transformers import (
    LogitsProcessorList,
    PreTrainedModel,
    RepetitionPenaltyLogitsProcessor,
    TopKLogitsWarper,
    TopPLogitsWarper,
)

from lemon.errors import LemonError
from lemon.serving.protocol import Completion

COLDEST = 1e-4
"""A lower temperature is greedy."""


class Sampler:
    """What a request leaves out comes from the LLM's generation settings."""

    def __init__(self, request: Completion, model: PreTrainedModel) -> None:
        defaults, self.request = model.generation_config, request
        own = (defaults.temperature or 1.0) if defaults.do_sample else 0.0
        self.temperature = own if request.temperature is None else request.temperature
        self.warpers = LogitsProcessorList()
        if defaults.top_k:
            self.warpers.append(TopKLogitsWarper(defaults.top_k))
        if (top_p := (defaults.top_p or 1.0) if request.top_p is None else request.top_p) < 1:
            self.warpers.append(TopPLogitsWarper(top_p))
        penalty = float(defaults.repetition_penalty or 1)
        self.repetition = RepetitionPenaltyLogitsProcessor(penalty) if penalty != 1 else None
        size = model.config.get_text_config().vocab_size
        if not all(0 <= token < size for token in request.logit_bias or ()):
            raise LemonError(f"`logit_bias` names a token that is not among the LLM's {size}.")
        self.generator: torch.Generator | None = None

    def __call__(
        self, logits: Float[Tensor, "1 vocabulary"], ids: list[int], prompt_length: int
    ) -> Int[Tensor, " 1"]:
        """The result stays on the device, so that a whole batch's tokens leave it in one copy."""
        request, logits = self.request, logits.to(torch.float32, copy=True)
        frequency, presence = request.frequency_penalty or 0, request.presence_penalty or 0
        if self.repetition:
            logits = self.repetition(torch.tensor([ids], device=logits.device), logits)
        if frequency or presence:
            written = torch.tensor(ids[prompt_length:], dtype=torch.long, device=logits.device)
            counts = written.bincount(minlength=logits.shape[1])
            logits -= frequency * counts + presence * (counts > 0)
        if bias := request.logit_bias:
            logits[0, list(bias)] += logits.new_tensor([*bias.values()])
        if self.temperature < COLDEST:
            return logits.argmax(-1)
        if request.seed is not None and not self.generator:
            self.generator = torch.Generator(logits.device).manual_seed(request.seed)
        chances = self.warpers(None, logits / self.temperature).softmax(-1)
        # The same draw as `multinomial`, which on a GPU would meet NaN with a fatal assertion.
        noise = torch.empty_like(chances).exponential_(generator=self.generator)
        return (chances / noise).argmax(-1)
