"""Training steps on batches read from the stores, beside the same batches held in memory.

Run it in a project that has labels. A response that was read before may come from the cache.
"""

from collections.abc import Iterable
from functools import partial

import torch

from benchmarks.measure import in_turns, peak_memory
from lemon.cli.terminal import run_command
from lemon.trained import build_network
from pipeline.config.settings import Settings
from pipeline.corpus.items import read_split
from pipeline.corpus.reader import GraphReader
from pipeline.methods import METHODS
from pipeline.methods.training.batches import Batch, Epoch
from pipeline.methods.training.config import network_sizes, training_config
from pipeline.methods.training.module import MonitorModule

STEPS = 10
"""Per turn."""


def main(dataset: str = "records", turns: int = 6) -> None:
    """Time --turns for each network, then compare peak memory on a tenth of the data and on all."""
    settings = Settings.load()
    items = read_split([dataset], settings.pool, "train")

    def trainer(method: str, every: int = 1) -> MonitorModule:
        shape = METHODS[method].shape(network_sizes(settings))
        reader, some = GraphReader(0, shape), items[::every]
        return MonitorModule(build_network(shape), training_config(settings), some, some, reader, 0)

    for method in ("lemon", "lemon-per-head"):
        module = trainer(method)
        epochs = [module.training_epoch(turn) for turn in range(turns)]
        held = {epoch: [epoch[index] for index in range(STEPS)] for epoch in epochs}
        sides = {
            "memory": lambda epoch, m=module, held=held: _train(m, held[epoch]),
            "store": lambda epoch, m=module: _train(m, _from_store(epoch)),
        }
        warm = GraphReader(settings.compute.training_cache_gb)
        again = {epoch: Epoch(items, warm, epoch.config, epoch.key) for epoch in epochs}
        sides["cache"] = lambda epoch, m=module, again=again: _train(m, _from_store(again[epoch]))
        for epoch in again.values():
            list(_from_store(epoch))
        _train(module, held[epochs[0]])  # Warms up.
        memory, store, cache = in_turns(sides, epochs).values()
        step = 1e3 * memory / turns / STEPS
        ratios = f"from the store {store / memory:.2f}×, from the cache {cache / memory:.2f}×"
        print(f"{method}: {step:.0f} ms a step; {ratios}")

    for every in (10, 1):
        module = trainer("lemon", every)
        peak = peak_memory(partial(_train, module, module.train_dataloader()))
        print(f"an epoch of {len(items[::every])} responses: peak {peak / 1e6:,.0f} MB")


def _from_store(epoch: Epoch) -> Iterable[Batch]:
    epoch.latest = -1
    return map(epoch.__getitem__, range(STEPS))


def _train(module: MonitorModule, batches: Iterable[Batch]) -> None:
    optimizer = torch.optim.AdamW(module.network.parameters(), fused=True)
    for batch in batches:
        optimizer.zero_grad()
        module.training_step(batch).backward()
        optimizer.step()


if __name__ == "__main__":
    run_command(main)
