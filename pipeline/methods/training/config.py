"""The `training` and `network` sections of params.yaml."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

from lemon.errors import LemonError
from lemon.nn.config import NetworkConfig
from pipeline.config.settings import PARAMS, Settings
from pipeline.config.validation import validated

SIZES = {"width", "token_width", "depth", "word_width", "features"}
"""The rest of a network's shape follows from its method."""
SLOWER = 3
"""Trained weights go on learning at a rate that is this many times lower."""


class TrainingConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    max_epochs: PositiveInt
    """The learning rate falls to zero over this many."""
    signature_epochs: PositiveInt | None = None
    """In place of `max_epochs` for networks with signatures, whose steps cost far less."""
    text_epochs: PositiveInt = 6
    """Those of the text network of `lemon-claims`."""
    patience: PositiveInt
    """Stop after this many epochs without a lower validation loss, and keep the best epoch."""
    batch_size: PositiveInt
    """Responses per step, all from one LLM."""
    learning_rate: PositiveFloat
    weight_decay: float = Field(ge=0)
    heads: PositiveInt | None
    """Heads drawn per layer for each training response: an augmentation that also saves time.
    None takes every head, in its place. A network with signatures takes all of a layer's heads."""
    layers: PositiveInt
    """Layers drawn likewise, evenly over the LLM's depth."""
    live_layers: PositiveInt
    """How many layers `lemon-live` reads."""
    false_alarm_rate: float = Field(gt=0, lt=1)
    """The share of faithful validation responses that the threshold flags."""
    discounts: dict[str, Annotated[float, Field(ge=0, le=1)]] = {}
    """By task, the weight that `lemon-claims` gives a wrong response. Where it cannot tell wrong
    from right, a low weight keeps it from flagging at random."""
    together: bool = False
    """Train each monitor on all the `datasets` at once, and not one for each."""
    start: str | None = None
    """A saved monitor, named as for `Monitor.load`, whose weights the first monitor starts from."""

    def of(self, network: NetworkConfig) -> Self:
        """With the `max_epochs` of this kind of network."""
        epochs = network.signatures and self.signature_epochs
        return self.model_copy(update={"max_epochs": epochs or self.max_epochs})

    def for_tuning(self) -> Self:
        return self.model_copy(update={"learning_rate": self.learning_rate / SLOWER})


def training_config(settings: Settings) -> TrainingConfig:
    return validated(TrainingConfig, settings.training, PARAMS, "training")


def network_sizes(settings: Settings) -> NetworkConfig:
    if variant := settings.network.keys() & (NetworkConfig.model_fields.keys() - SIZES):
        raise LemonError(f"{PARAMS}: choose `{variant.pop()}` in `monitors`, not in `network`.")
    return validated(NetworkConfig, settings.network, PARAMS, "network")
