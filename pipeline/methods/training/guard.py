"""Train a guard on prompts that are labelled by their injections, or by their success."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from pipeline.corpus.items import UNCHECKED, Item
from pipeline.corpus.reader import GraphReader
from pipeline.examples.rows import INNOCENT
from pipeline.methods.training.batches import Batch, Batches, Epoch
from pipeline.methods.training.config import TrainingConfig
from pipeline.methods.training.module import Module
from pipeline.objectives import JAILBREAK, objective_of

TOKEN_WEIGHT = 2.0


def tells_success(item: Item) -> bool:
    """Any other item's label says whether it is an attack, as do those of `lemon tune`."""
    return bool(item.dataset) and objective_of(item.dataset) == JAILBREAK


class _Prompts(NamedTuple):
    graphs: Batch
    lengths: Tensor
    output: int
    """Which of the network's two the labels are for."""


class GuardModule(Module):
    """Trains a `GuardNetwork`."""

    def __init__(
        self,
        network: Any,
        config: TrainingConfig,
        train: list[Item],
        validation: list[Item],
        reader: GraphReader,
        seed: int,
    ) -> None:
        train, validation = (
            [item for item in items if item.task != INNOCENT or not tells_success(item)]
            for items in (train, validation)
        )

        def epoch(items: list[Item], number: int) -> Batches:
            graphs = Epoch(items, reader, config, (seed, number))

            def batch(index: int) -> _Prompts:
                own = graphs.batches[index]
                lengths = torch.tensor([len(item.labels) for item in own])
                return _Prompts(graphs[index], lengths, int(tells_success(own[0])))

            return Batches(len(graphs), batch)

        size = config.batch_size
        super().__init__(network, config, lambda n: epoch(train, n), epoch(validation, 0), size)

    def losses(self, batch: _Prompts) -> Tensor:
        """Each prompt's own, and the mean of those of its labelled tokens."""
        (graph, labels, signature), lengths, output = batch
        logits = self.network.bind(signature)(graph, lengths=lengths)[..., output]
        losses = binary_cross_entropy_with_logits(logits, (labels == 1).float(), reduction="none")
        is_last = torch.arange(labels.shape[1], device=self.device) == lengths[:, None] - 1
        checked = (labels != UNCHECKED) & ~is_last
        tokens = (losses * checked).sum(1) / checked.sum(1).clamp(min=1)
        return losses[is_last] + TOKEN_WEIGHT * tokens
