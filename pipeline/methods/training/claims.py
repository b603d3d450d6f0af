"""Train a network that revises claims: first its text network, and then the rest."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.utils.data import Dataset

from lemon.claims.kinds import KINDS
from lemon.nn.claims import Verdicts, Words
from lemon.nn.words import logsumexp_by, max_by
from pipeline.corpus.claims import Claimed
from pipeline.corpus.items import NO_KIND, UNCHECKED, Item
from pipeline.corpus.reader import GraphReader
from pipeline.methods.training.batches import Batch, Epoch
from pipeline.methods.training.config import TrainingConfig
from pipeline.methods.training.module import Module

WRONG_SHARE = 0.35
"""Of each dataset's weight. Otherwise a network learns how often each style of text is wrong."""
EVENING = 0.25
"""A response weighs as its dataset's size to minus this power, so that small datasets count."""
TOKEN_WEIGHT, KIND_WEIGHT = 1.6, 0.3
WITHHELD = 0.5
"""The share of training responses for which the reviser must do without the text network."""

Weights = Callable[[Claimed], float]


def weights_of(train: Sequence[Claimed]) -> Weights:
    sizes, classes = Counter(x.dataset for x in train), Counter((x.dataset, x.label) for x in train)
    largest = max(sizes.values())

    def weight(response: Claimed) -> float:
        size, share = sizes[response.dataset] or largest, (1 - WRONG_SHARE, WRONG_SHARE)
        balance = (
            share[response.label == 1] * size / max(1, classes[response.dataset, response.label])
        )
        return (largest / size) ** EVENING * min(balance, 4)

    return weight


class Targets(NamedTuple):
    """Several responses, with their tokens, words and claims end to end."""

    words: Words
    tokens: Int[Tensor, "token 2"]
    of_token: Int[Tensor, " token"]
    of_claim: Int[Tensor, " claim"]
    """These two give each one's response."""
    weights: Float[Tensor, " response"]

    @classmethod
    def of(cls, responses: Sequence[Claimed], weight: Weights) -> Self:
        parts = [response.worded for response in responses]
        sizes = np.array(
            [(len(x.worded.ranges), len(x.worded.claim), len(x.targets)) for x in responses]
        )
        starts, numbers = sizes.cumsum(0) - sizes, np.arange(len(responses))
        arrays = (
            np.concatenate([part.wording for part in parts]),
            np.concatenate([x.claim + at[0] for x, at in zip(parts, starts, strict=True)]),
            np.concatenate([x.links + at[1:] for x, at in zip(parts, starts, strict=True)]),
            np.concatenate([response.targets for response in responses]),
            numbers.repeat(sizes[:, 2]),
            numbers.repeat(sizes[:, 0]),
            np.array([*map(weight, responses)], np.float32),
        )
        tensors = [torch.from_numpy(array) for array in arrays]
        return cls(Words(*tensors[:3]), *tensors[3:])

    def losses(self, verdicts: Verdicts, live: Tensor | None = None) -> Float[Tensor, " response"]:
        """Those of the words, the claims, the whole response, and any `live` token logits."""
        (word, token), claim = self.words.links.T, self.words.claim
        words = max_by(self.tokens[token], word)
        claims, count = max_by(words, claim), self.of_claim.bincount()
        whole = logsumexp_by(verdicts.claims.logsumexp(-1), self.of_claim) - count.log()
        labels = max_by(claims, self.of_claim)[:, 0].float()
        losses = binary_cross_entropy_with_logits(whole, labels, reduction="none")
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
    count = response.bincount()
    return losses.new_zeros(len(count)).index_add(0, response, losses) / count.sqrt()


class _Batches(Dataset):
    def __init__(self, count: int, batch: Callable[[int], Any]) -> None:
        self.count, self.batch = count, batch

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Any:
        return self.batch(index)


class TextModule(Module):
    """Trains a `TextNetwork`."""

    def __init__(
        self,
        network: Any,
        config: TrainingConfig,
        train: list[Claimed],
        validation: list[Claimed],
        seed: int,
    ) -> None:
        weight, size = weights_of(train), config.batch_size

        def epoch(responses: list[Claimed], number: int) -> _Batches:
            order = np.random.default_rng((seed, number)).permutation(len(responses))
            batches = np.split(order, range(size, len(order), size))
            return _Batches(
                len(batches), lambda i: Targets.of([responses[j] for j in batches[i]], weight)
            )

        super().__init__(network, config, lambda n: epoch(train, n), epoch(validation, 0), size)

    def losses(self, batch: Targets) -> Tensor:
        return batch.losses(Verdicts.of(self.network(batch.words), batch.words.claim))


class _ClaimBatch(NamedTuple):
    graphs: Batch
    targets: Targets
    withheld: Tensor


class ClaimModule(Module):
    """Trains a `ClaimNetwork`, but for its text network."""

    def __init__(
        self,
        network: Any,
        config: TrainingConfig,
        train: list[Item],
        validation: list[Item],
        reader: GraphReader,
        seed: int,
    ) -> None:
        network.text.requires_grad_(False)
        claimed = {item: Claimed.of_item(item) for item in (*train, *validation)}
        train, validation = (
            [item for item in items if claimed[item].label != UNCHECKED]
            for items in (train, validation)
        )
        weight = weights_of([claimed[item] for item in train])

        def epoch(items: list[Item], number: int) -> _Batches:
            graphs = Epoch(items, reader, config, (seed, number))

            def batch(index: int) -> _ClaimBatch:
                responses = [claimed[item] for item in graphs.batches[index]]
                draws = np.random.default_rng((seed, number, index, 1)).random(len(responses))
                withheld = torch.from_numpy(draws < WITHHELD * (number > 0))
                return _ClaimBatch(graphs[index], Targets.of(responses, weight), withheld)

            return _Batches(len(graphs), batch)

        size = config.batch_size
        super().__init__(network, config, lambda n: epoch(train, n), epoch(validation, 0), size)

    def losses(self, batch: _ClaimBatch) -> Tensor:
        graphs, targets, withheld = batch
        outputs, lengths = (
            self.network.bind(graphs.signature)(graphs.graph),
            targets.of_token.bincount(),
        )
        tokens = outputs[torch.arange(outputs.shape[1], device=self.device) < lengths[:, None]]
        hidden = withheld[targets.of_claim[targets.words.claim]]
        verdicts = self.network.revise(tokens, targets.words, hidden)
        return targets.losses(verdicts, tokens[:, : len(KINDS)])
