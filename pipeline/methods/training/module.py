"""The loss, the optimiser, and the best weights so far."""

import copy
import math
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from lightning_utilities import apply_to_collection
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.utils.data import DataLoader

from pipeline.corpus.items import UNCHECKED, Item
from pipeline.corpus.reader import GraphReader
from pipeline.methods.training.batches import Batch, Epoch
from pipeline.methods.training.config import TrainingConfig

WARM_UP = 0.05


class Module(LightningModule):
    """A step's loss is the sum of its `losses`, over a fixed `divisor`.

    `epoch` gives the training batches of an epoch, which count from 1.
    """

    quiet = False

    def __init__(
        self,
        network: Any,
        config: TrainingConfig,
        epoch: Callable[[int], Any],
        validation: Any,
        divisor: float,
    ) -> None:
        super().__init__()
        self.network, self.config, self.divisor = network, config, divisor
        self.best = copy.deepcopy(network).requires_grad_(False)
        self.history: list[dict[str, float]] = []
        self.training_epoch, self.validation_epoch = lambda number: epoch(1 + number), validation

    @abstractmethod
    def losses(self, batch: Any) -> Tensor: ...

    def train_dataloader(self) -> DataLoader:
        return DataLoader(self.training_epoch(self.current_epoch), batch_size=None)

    def val_dataloader(self) -> DataLoader:
        return DataLoader(self.validation_epoch, batch_size=None)

    def transfer_batch_to_device(self, batch: Any, device: torch.device, *_: Any) -> Any:
        return apply_to_collection(batch, (Tensor, Batch), lambda part: part.to(device))

    def training_step(self, batch: Any) -> Tensor:
        return self.losses(batch).sum() / self.divisor

    def validation_step(self, batch: Any) -> None:
        losses = self.losses(batch)
        self.log("validation_loss", losses.mean(), batch_size=len(losses), sync_dist=True)

    def on_validation_end(self) -> None:
        loss = self.trainer.callback_metrics["validation_loss"].item()
        if all(loss < earlier["validation_loss"] for earlier in self.history):
            self.best.load_state_dict(self.network.state_dict())
        self.history.append({"epoch": self.current_epoch + 1, "validation_loss": loss})
        if not self.quiet:
            epoch = f"{len(self.history)}/{self.config.max_epochs}"
            self.print(f"Epoch {epoch}: validation loss {loss:.4f}", flush=True)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["history"] = self.history

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.history = checkpoint["history"]

    def configure_optimizers(self) -> Any:
        config = self.config
        optimizer = torch.optim.AdamW(
            self.network.parameters(),
            config.learning_rate,
            weight_decay=config.weight_decay,
            fused=True,
        )
        steps = config.max_epochs * math.ceil(len(self.training_epoch(0)) / self.trainer.world_size)

        def factor(step: int) -> float:
            return min((step + 1) / (WARM_UP * steps + 1), 1 - step / steps)

        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, factor)
        return [optimizer], [{"scheduler": scheduler, "interval": "step"}]


class MonitorModule(Module):
    """Trains a network that scores tokens."""

    def __init__(
        self,
        network: Any,
        config: TrainingConfig,
        train: list[Item],
        validation: list[Item],
        reader: GraphReader,
        seed: int,
    ) -> None:
        def epoch(items: list[Item], number: int) -> Epoch:
            return Epoch(items, reader, config, (seed, number))

        # A fixed divisor, so that a token counts the same in a short and in a long response.
        tokens = sum(int((item.labels != UNCHECKED).sum()) for item in train)
        divisor = tokens * config.batch_size / len(train)
        super().__init__(network, config, partial(epoch, train), epoch(validation, 0), divisor)

    def losses(self, batch: Batch) -> Tensor:
        checked = batch.labels != UNCHECKED
        network = self.network if batch.signature is None else self.network.bind(batch.signature)
        logits, labels = network(batch.graph)[checked], batch.labels[checked].float()
        return binary_cross_entropy_with_logits(logits, labels, reduction="none")
