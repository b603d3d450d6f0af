"""Train a network that revises claims: first its text network, and then the rest."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from lemon.claims.kinds import KINDS
from lemon.nn.claims import Verdicts
from pipeline.corpus.items import UNCHECKED, Item
from pipeline.corpus.reader import GraphReader
from pipeline.methods.training.batches import Batch, Batches, Epoch
from pipeline.methods.training.claimed import Claimed
from pipeline.methods.training.config import TrainingConfig
from pipeline.methods.training.module import Module
from pipeline.methods.training.targets import Targets, weights_of

WITHHELD = 0.3
"""The share of training responses for which the reviser must do without the text network."""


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
        weight, size = weights_of(train, config.discounts), config.batch_size

        def epoch(responses: list[Claimed], number: int) -> Batches:
            order = np.random.default_rng((seed, number)).permutation(len(responses))
            batches = np.split(order, range(size, len(order), size))

            def batch(index: int) -> Targets:
                targets = Targets.of([responses[place] for place in batches[index]], weight)
                rng = np.random.default_rng((seed, number, index, 1))
                return targets.estranged(rng) if number else targets

            return Batches(len(batches), batch)

        super().__init__(network, config, lambda n: epoch(train, n), epoch(validation, 0), size)

    def losses(self, batch: Targets) -> Tensor:
        return batch.losses(Verdicts.of(self.network(batch.words), batch.words.claim))


class _ClaimBatch(NamedTuple):
    graphs: Batch
    targets: Targets
    withheld: Tensor


class ClaimModule(Module):
    """Trains a `ClaimNetwork`."""

    def __init__(
        self,
        network: Any,
        config: TrainingConfig,
        train: list[Item],
        validation: list[Item],
        reader: GraphReader,
        seed: int,
    ) -> None:
        claimed = {item: Claimed.of_item(item) for item in (*train, *validation)}
        train, validation = (
            [item for item in items if claimed[item].label != UNCHECKED]
            for items in (train, validation)
        )
        weight = weights_of([claimed[item] for item in train], config.discounts)

        def epoch(items: list[Item], number: int) -> Batches:
            graphs = Epoch(items, reader, config, (seed, number))

            def batch(index: int) -> _ClaimBatch:
                responses = [claimed[item] for item in graphs.batches[index]]
                targets = Targets.of(responses, weight)
                rng = np.random.default_rng((seed, number, index, 1))
                withheld = torch.from_numpy(rng.random(len(responses)) < WITHHELD * (number > 0))
                targets = targets.estranged(rng) if number else targets
                return _ClaimBatch(graphs[index], targets, withheld)

            return Batches(len(graphs), batch)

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
        # The live logits learn from their own labels alone, because users see them.
        verdicts = self.network.revise(tokens.detach(), targets.words, hidden)
        return targets.losses(verdicts, tokens[:, : len(KINDS)])
