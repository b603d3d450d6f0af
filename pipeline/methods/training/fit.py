"""Run Lightning's loop, from the last finished epoch if there is one."""

import logging
import signal
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import EarlyStopping
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.exceptions import SIGTERMException
from pytorch_lightning.utilities.warnings import PossibleUserWarning

from lemon.nn.claims import ClaimNetwork
from lemon.nn.guard import GuardNetwork
from pipeline.corpus.items import Item
from pipeline.corpus.reader import GraphReader
from pipeline.methods.base import Run
from pipeline.methods.training.checkpoint import SafeCheckpointIO, SaveEachEpoch
from pipeline.methods.training.claims import ClaimModule
from pipeline.methods.training.config import TrainingConfig
from pipeline.methods.training.guard import GuardModule
from pipeline.methods.training.module import Module, MonitorModule

MODULES: dict[type, Callable[..., Module]] = {ClaimNetwork: ClaimModule, GuardNetwork: GuardModule}


class Trained(NamedTuple):
    network: Any
    """As it was after its best epoch."""
    history: list[dict[str, float]]

    def save_history(self, folder: Path) -> None:
        pl.DataFrame(self.history).write_csv(folder / "history.csv", float_precision=5)


def train(
    network: Any,
    config: TrainingConfig,
    items: list[Item],
    validation: list[Item],
    reader: GraphReader,
    run: Run,
) -> Trained | None:
    """With several devices, only the first process gets the result, and so only it saves one."""
    kind = MODULES.get(type(network), MonitorModule)
    module = kind(network, config, items, validation, reader, run.seed)
    is_first = fit(module, run)
    return Trained(module.best.cpu().eval(), module.history) if is_first else None


def fit(module: Module, run: Run) -> bool:
    """Returns whether this is the first process."""
    # Lightning's advice on loggers and loader processes does not apply to so small a network.
    logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", category=PossibleUserWarning)
    warnings.filterwarnings("ignore", message=".*LeafSpec.*")
    compute, work, module.quiet = run.compute, run.work, run.quiet
    work.mkdir(parents=True, exist_ok=True)
    checkpoint = work / "checkpoint.safetensors"
    on_gpu = compute.device != "cpu" and torch.cuda.is_available()
    stopping = EarlyStopping(
        "validation_loss", patience=module.config.patience, check_on_train_epoch_end=False
    )
    trainer = Trainer(
        accelerator="cuda" if on_gpu else "cpu",
        devices=compute.training_devices,
        strategy=compute.training_strategy,
        max_epochs=module.config.max_epochs,
        gradient_clip_val=1.0,
        callbacks=[stopping, SaveEachEpoch(checkpoint)],
        # A stage starts its own processes, even in a SLURM job that was given several tasks.
        plugins=[SafeCheckpointIO(), LightningEnvironment()],
        reload_dataloaders_every_n_epochs=1,
        num_sanity_val_steps=0,
        logger=False,
        enable_checkpointing=False,
        enable_model_summary=False,
        enable_progress_bar=sys.stderr.isatty() and not run.quiet,
        default_root_dir=work,
    )
    try:
        trainer.fit(module, ckpt_path=checkpoint if checkpoint.exists() else None)
    except SIGTERMException:  # Its exit status is 0, which DVC would take for success.
        sys.exit(128 + signal.SIGTERM)
    return trainer.is_global_zero
