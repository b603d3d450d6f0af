"""What a network that revises claims is trained to say, and how much each response counts."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from lemon.nn.claims import Verdicts, Words
from lemon.nn.words import logsumexp_by, max_by, sum_by
from pipeline.corpus.items import NO_KIND, UNCHECKED
from pipeline.methods.training.claimed import Claimed

WRONG_SHARE = 0.35
"""Of each dataset's weight. Otherwise a network learns how often each style of text is wrong."""
MOST = 4
"""That balancing raises no response's weight more than this many times."""
EVENING = 0.25
"""A response weighs as its dataset's size to minus this power, so that small datasets count."""
TOKEN_WEIGHT, KIND_WEIGHT = 1.6, 0.3
STRANGE_CLAIMS, STRANGE_WORDS = 0.3, 0.15

Weights = Callable[[Claimed], float]


def weights_of(train: Sequence[Claimed], discounts: Mapping[str, float]) -> Weights:
    sizes, classes = Counter(x.dataset for x in train), Counter((x.dataset, x.label) for x in train)
    largest = max(sizes.values())

    def weight(response: Claimed) -> float:
        size, is_wrong = sizes[response.dataset] or largest, response.label == 1
        share = WRONG_SHARE if is_wrong else 1 - WRONG_SHARE
        balance = min(MOST, share * size / max(1, classes[response.dataset, response.label]))
        discount = discounts.get(response.task, 1) if is_wrong else 1
        return (largest / size) ** EVENING * balance * discount

    return weight


class Targets(NamedTuple):
    """Several responses, with their tokens, words and claims end to end."""

    words: Words
    tokens: Int[Tensor, "token 2"]
    of_token: Int[Tensor, " token"]
    of_claim: Int[Tensor, " claim"]
    """These two give each one's response."""
    weights: Float[Tensor, " response"]
    labels: Float[Tensor, " response"]

    @classmethod
    def of(cls, responses: Sequence[Claimed], weight: Weights) -> Self:
        parts = [response.worded for response in responses]
        sizes = np.array(
            [(len(x.worded.ranges), len(x.worded.claim), len(x.targets)) for x in responses]
        )
        starts, numbers = sizes.cumsum(0) - sizes, np.arange(len(responses))
        arrays = (
            np.concatenate([part.wording for part in parts]),
            np.concatenate([part.hashes for part in parts]),
            np.concatenate([x.claim + at[0] for x, at in zip(parts, starts, strict=True)]),
            np.concatenate([x.links + at[1:] for x, at in zip(parts, starts, strict=True)]),
            np.concatenate([np.where(x.placed, x.targets, UNCHECKED) for x in responses]),
            numbers.repeat(sizes[:, 2]),
            numbers.repeat(sizes[:, 0]),
            np.array([*map(weight, responses)], np.float32),
            np.array([response.label for response in responses], np.float32),
        )
        tensors = [torch.from_numpy(array) for array in arrays]
        return cls(Words(*tensors[:4]), *tensors[4:])

    def estranged(self, rng: np.random.Generator) -> Self:
        """With some words and whole claims made unknown, as those of a new domain will be."""
        hashes, claim = self.words.hashes, self.words.claim
        whole = rng.random(len(self.of_claim)) < STRANGE_CLAIMS
        strange = whole[claim.numpy()] | (rng.random(len(claim)) < STRANGE_WORDS)
        return self._replace(words=self.words._replace(hashes=hashes * torch.from_numpy(~strange)))

    def losses(self, verdicts: Verdicts, live: Tensor | None = None) -> Float[Tensor, " response"]:
        """Those of the words, the claims, the whole response, and any `live` token logits."""
        (word, token), claim = self.words.links.T, self.words.claim
        words = max_by(self.tokens[token], word)
        claims, count = max_by(words, claim), self.of_claim.bincount()
        whole = logsumexp_by(verdicts.claims.logsumexp(-1), self.of_claim) - count.log()
        losses = binary_cross_entropy_with_logits(whole, self.labels, reduction="none")
        losses = losses + _losses(verdicts.claims, claims, self.of_claim)
        losses = losses + TOKEN_WEIGHT * _losses(verdicts.words, words, self.of_claim[claim])
        if live is not None:
            losses = losses + TOKEN_WEIGHT * _losses(live, self.tokens, self.of_token)
        return self.weights * losses


def _losses(
    logits: Float[Tensor, "item kind"], targets: Int[Tensor, "item 2"], response: Tensor
) -> Float[Tensor, " response"]:
    """Whether each item is wrong, and how. A sum over a response grows as its length's root."""
    label, kind = targets.T
    wrong = logits.logsumexp(-1)
    losses = binary_cross_entropy_with_logits(wrong, (label == 1).float(), reduction="none")
    mistaken = wrong - logits.gather(1, kind.clamp(min=0)[:, None])[:, 0]
    losses = (losses + KIND_WEIGHT * (kind != NO_KIND) * mistaken) * (label != UNCHECKED)
    return sum_by(losses, response) / response.bincount().sqrt()
