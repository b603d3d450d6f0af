"""Fine-tune a monitor on a few labelled responses."""

import copy
from dataclasses import replace

from lemon.nn.guard import GuardNetwork
from lemon.trained import TrainedMonitor
from pipeline.corpus.items import Item
from pipeline.corpus.reader import GraphReader
from pipeline.methods.base import Run
from pipeline.methods.training.config import TrainingConfig
from pipeline.methods.training.fit import train


def fine_tuned(
    monitor: TrainedMonitor, items: list[Item], config: TrainingConfig, run: Run
) -> TrainedMonitor:
    """It validates on the same items, because any others would be further labels."""
    network = copy.deepcopy(monitor.network).requires_grad_().train()
    if isinstance(network, GuardNetwork):  # No label would keep its other outputs right.
        network.requires_grad_(False).attack.requires_grad_()
    reader = GraphReader(run.compute.training_cache_gb, network.config)
    trained = train(network, config.of(network.config).for_tuning(), items, items, reader, run)
    assert trained, "Fine-tuning runs in one process."
    unmeasured = monitor.calibration.model_copy(update={"false_alarm_rate": None})
    return replace(monitor, network=trained.network, calibration=unmeasured)
