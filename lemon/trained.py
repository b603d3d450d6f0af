"""A monitor's network and calibration, and their folder of JSON and safetensors."""

import hashlib
import json
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self, get_args

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from lemon.attention.features import UNNAMED
from lemon.calibration import Calibration, threshold_for
from lemon.errors import LemonError
from lemon.files.atomic import write_atomically
from lemon.nn.claims import ClaimNetwork
from lemon.nn.config import NetworkConfig
from lemon.nn.guard import GuardNetwork
from lemon.nn.network import Network
from lemon.nn.signature import SignatureNetwork

FORMAT = "lemon-monitor"
VERSION = 7
RECORD, WEIGHTS = "monitor.json", "monitor.safetensors"

Objective = Literal["hallucination", "jailbreak"]
AnyNetwork = Network | SignatureNetwork | GuardNetwork


@dataclass(frozen=True)
class TrainedMonitor:
    """All that is saved of a monitor. `lemon.Monitor` adds the way to attach it to an LLM."""

    network: AnyNetwork = field(repr=False)
    calibration: Calibration = field(default_factory=Calibration)
    trained_on: dict[str, Any] = field(default_factory=dict)
    """The dataset and LLMs, for people to read."""
    max_layers: int | None = None
    """Read no more layers than this, so that the cost does not grow with depth."""
    objective: Objective = "hallucination"
    """A jailbreak monitor reads a prompt, and its last node's score is the prompt's."""

    def __post_init__(self) -> None:
        if self.objective not in (known := get_args(Objective)):
            raise LemonError(f"`objective` is {self.objective!r}, not one of {known}.")
        if self.max_layers is not None and operator.index(self.max_layers) < 1:
            raise LemonError(f"`max_layers` is {self.max_layers}; it must be 1 or more.")

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            record, weights = _read_files(folder)
            with torch.device("meta"):  # Random initial weights would use up the caller's seed.
                network = build_network(NetworkConfig(**record["network"]))
            network.load_state_dict(weights, assign=True)
            rest = (record[name] for name in ("trained_on", "max_layers", "objective"))
            return cls(network.eval(), Calibration(**record["calibration"]), *rest)
        except KeyError as error:
            raise LemonError(
                f"Cannot open the monitor in {folder}: {RECORD} has no entry {error}."
            ) from error
        except (OSError, ValueError, TypeError, RuntimeError, SafetensorError) as error:
            raise LemonError(f"Cannot open the monitor in {folder}: {error}") from error

    def save(self, folder: str | Path) -> None:
        weights = save(self.network.state_dict())
        record = {
            "format": FORMAT,
            "version": VERSION,
            "objective": self.objective,
            "network": self.network.config.model_dump(),
            "sha256": hashlib.sha256(weights).hexdigest(),
            "max_layers": self.max_layers,
            "calibration": self.calibration.model_dump(),
            "trained_on": self.trained_on,
        }
        files = {WEIGHTS: weights, RECORD: (json.dumps(record, indent=2) + "\n").encode()}
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            write_atomically(Path(folder, name), content)

    @property
    def threshold(self) -> float:
        return self.calibration.threshold

    def with_threshold(self, faithful_scores: Sequence[float], false_alarm_rate: float) -> Self:
        """A copy that flags this share of responses like those whose `report.score` is given."""
        threshold = threshold_for(faithful_scores, false_alarm_rate)
        update = {"threshold": threshold, "false_alarm_rate": false_alarm_rate}
        return replace(self, calibration=self.calibration.model_copy(update=update))


def build_network(config: NetworkConfig) -> AnyNetwork:
    if config.guard:
        return GuardNetwork(config)
    if config.claims:
        return ClaimNetwork(config)
    return SignatureNetwork(config) if config.signatures else Network(config)


def _read_files(folder: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The record and the weights, as the current format version has them."""
    record, content = json.loads((folder / RECORD).read_bytes()), (folder / WEIGHTS).read_bytes()
    if record["format"] != FORMAT:
        raise ValueError(f"its format is {record['format']!r}.")
    if (version := record["version"]) not in range(1, VERSION + 1):
        raise ValueError(f"it has format version {version}, not 1 to {VERSION}.")
    if version >= 4:
        if hashlib.sha256(content).hexdigest() != record["sha256"]:
            raise ValueError(f"{WEIGHTS} is damaged: it does not match the checksum in {RECORD}.")
        saved = record["network"]["features"]
        # A list that is missing must not fall back on this release's.
        record["network"]["features"] = {axis: saved[axis] for axis in UNNAMED}
        return record, load(content)
    # Earlier versions have no checksum or features, and other words for objective and head.
    record["network"]["features"] = UNNAMED
    record["objective"] = record["task"] if version == 3 else "hallucination"
    record["network"]["per_head"] = record["network"].pop("per_cell")
    return record, {name.replace("_cells", "_heads"): x for name, x in load(content).items()}
