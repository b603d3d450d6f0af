"""LEMON's networks as methods. Each is saved twice: whole, and reading only a few layers."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args

import numpy as np
import torch

from lemon.attention.features import GUARDED
from lemon.claims.wording import WORDING
from lemon.nn.claims import ClaimNetwork
from lemon.nn.config import NetworkConfig, Part
from lemon.trained import AnyNetwork, TrainedMonitor, build_network
from pipeline.config import layout
from pipeline.corpus.items import Item
from pipeline.corpus.reader import GraphReader, replayed
from pipeline.methods.base import Fitted, Job, Method, Whole
from pipeline.methods.cutoffs import Cutoffs
from pipeline.methods.names import WITHOUT, part_name
from pipeline.methods.reading import Reading
from pipeline.methods.training.calibrate import save_monitor
from pipeline.methods.training.config import network_sizes, training_config
from pipeline.objectives import JAILBREAK, Objective

CLAIMS = {"wording": WORDING, "common_words": 1000, "revises_states": False}
GUARD = {"guard": True, "features": GUARDED}


@dataclass
class Lemon(Method):
    description: str
    per_head: bool = False
    signatures: bool = False
    claims: bool = False
    guard: bool = False
    without: Part | None = None
    calibrated = True
    is_network = True

    def __post_init__(self) -> None:
        self.reads = () if self.signatures else ("edges",)

    def shape(self, sizes: NetworkConfig) -> NetworkConfig:
        kind = {"per_head": self.per_head, "signatures": self.signatures, "without": self.without}
        own = CLAIMS if self.claims else GUARD if self.guard else {}
        return sizes.model_copy(update=kind | own)

    def suits(self, objective: Objective) -> bool:
        return not (self.guard if objective.nodes == "response" else self.claims)

    def continues(self, monitor: TrainedMonitor) -> bool:
        """Whether a saved monitor has this method's kind of network."""
        kind = ("per_head", "signatures", "claims", "guard", "without")
        return all(getattr(self, name) == getattr(monitor.network.config, name) for name in kind)

    def fit(self, job: Job, folder: Path) -> None:
        # Lightning is slow to import.
        from pipeline.methods.training.fit import train

        config = training_config(job.settings)
        items, validation = job.split("train"), job.split("validation")
        if resumes := config.start and self.continues(saved := TrainedMonitor.read(layout.START)):
            network, config = saved.network.train(), config.for_tuning()
        else:
            network = self._untrained(job)
        config = config.of(network.config)
        reader = GraphReader(job.settings.compute.training_cache_gb, network.config)
        if not (trained := train(network, config, items, validation, reader, job.run)):
            return
        paths = {item.store.path for item in items + validation}
        about: dict[str, Any] = {
            "dataset": ", ".join(job.datasets),
            "llms": [x for x in job.llms if paths & {layout.graphs(d, x) for d in job.datasets}],
            "train": len(items),
            "validation": len(validation),
        }
        if resumes:
            about["llms"] = sorted({*about["llms"], *saved.trained_on.get("llms", [])})
            about["started_from"] = saved.trained_on
        whole = TrainedMonitor(trained.network, trained_on=about, objective=job.objective.monitor)
        live = replace(whole, max_layers=config.live_layers)
        for place, monitor in ((folder, whole), (folder / layout.LIVE, live)):
            save_monitor(monitor, place, validation, reader, job.objective, config.false_alarm_rate)
        trained.save_history(folder)

    def _untrained(self, job: Job) -> AnyNetwork:
        """Only its text network has learned, and that one now stays as it is."""
        from pipeline.methods.training.text import text_weights

        shape = self.shape(network_sizes(job.settings))
        text = text_weights(job, shape) if self.claims else None
        torch.manual_seed(job.seed)
        if isinstance(network := build_network(shape), ClaimNetwork) and text:
            network.text.requires_grad_(False).load_state_dict(text)
        return network

    def load(self, folder: Path, reading: Reading) -> Fitted:
        monitor = TrainedMonitor.read(folder)
        return fitted_monitor(monitor, reading)._replace(cutoffs=Cutoffs.read(folder))


def fitted_monitor(monitor: TrainedMonitor, reading: Reading) -> Fitted:
    shape = monitor.network.config
    scorer, graph = reading.reader(shape).scorer(monitor, reading.store), reading.graphs(shape)
    threshold = monitor.threshold if monitor.calibration.false_alarm_rate else None
    if scorer.guards:
        nodes = lru_cache(1)(lambda item: np.array(scorer.nodes(graph(item))[0]))
        output = int(reading.objective == JAILBREAK)

        def risk(item: Item) -> Whole:
            """It alone decides what is flagged, also in a table of success."""
            tokens, own = nodes(item)[:-1, 0], nodes(item)[-1, 0]
            return Whole(own, peak=int(tokens.argmax()) if len(tokens) and not output else None)

        return Fitted(lambda item: nodes(item)[:, output], threshold=threshold, whole=risk)
    if not scorer.revises:
        return Fitted(lambda item: scorer.scores(graph(item))[0].numpy(), threshold=threshold)
    reviewed = lru_cache(1)(lambda item: replayed(item, graph(item)).reviewed(scorer))

    def whole(item: Item) -> Whole:
        review = reviewed(item)[1]
        worst = max(review.claims, key=lambda claim: claim.score, default=None)
        evidence = [claim.evidence for claim in review.claims if claim.evidence]
        found = None if shape.without in ("attention", "llm") else evidence
        kind = worst.kind if worst else None
        return Whole(review.score([]), np.array(review.revised), kind, found)

    return Fitted(lambda item: reviewed(item)[0], threshold=threshold, whole=whole)


def ablations(name: str, method: Lemon) -> dict[str, Lemon]:
    """The method without each of the parts that it has."""
    lacks = ["response-edges" if method.signatures else "signatures"]
    lacks += [] if method.claims else ["wording"]
    return {
        f"{name}{WITHOUT}{part}": replace(
            method, description=f"It is {name} without its {part_name(part)}.", without=part
        )
        for part in get_args(Part)
        if part not in lacks
    }
