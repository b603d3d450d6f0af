"""params.yaml, validated."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, StringConstraints, model_validator

from lemon.nn.config import NetworkConfig
from pipeline.catalog import LLMSpec
from pipeline.sampling import Sample
from pipeline.training.config import TrainingConfig
from pipeline.validation import read_validated

PARAMS = Path("params.yaml")

# Names become parts of paths and commands. A dot would split a dataset's key in params.yaml.
LLMName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")]
DatasetName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]


class Data(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Literal["records", "ragtruth", "file"]
    path: Path
    sample: Sample


class Compute(BaseModel):
    """Where stages run. No stage lists these as DVC parameters."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    device: Literal["auto", "cpu"] = "auto"
    """`auto` spreads an LLM over the GPUs that its stage can see, or uses the CPU."""
    gpus_per_llm: PositiveInt = 1
    """How many GPUs the flow or Ray gives each LLM, where there are any."""
    ray_address: str | None = None
    ray_cpus_per_llm: PositiveInt = 1
    training_devices: PositiveInt = 1
    training_strategy: Literal["auto", "ddp"] = "auto"
    training_cache_gb: float = Field(2, ge=0)
    """Graphs that were read once stay in memory up to this size."""


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    holdout: str
    pool: list[str] = Field(min_length=1)
    datasets: list[str] = Field(min_length=1)
    release: list[str]
    monitors: list[Literal["lemon", "lemon-per-cell"]] = Field(min_length=1)
    baselines: list[Literal["prob", "position", "text-only"]]
    seed: int = Field(ge=0, lt=2**32)
    data: dict[DatasetName, Data]
    ragtruth_url: str = Field(pattern=r"^https?://")
    network: NetworkConfig
    training: TrainingConfig
    resamples: int = Field(ge=100, le=100_000)
    headline: dict[str, list[str]]
    compute: Compute
    catalog: Path
    llms: list[LLMName]
    code: Path

    @classmethod
    def load(cls, **changes: Any) -> Self:
        return read_validated(cls, PARAMS, **changes)

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if reserved := {"all", "none", "mean"} & set(self.llms):
            raise ValueError(f"An LLM cannot be called {reserved.pop()!r}.")
        for field in ("pool", "datasets", "release", "monitors", "baselines", "llms"):
            if len(set(names := getattr(self, field))) < len(names):
                raise ValueError(f"`{field}` names something twice.")
        check_known("holdout", [self.holdout], ["all", *self.llms], "llms")
        check_known("pool", self.pool, self.llms, "llms")
        check_known("datasets", self.datasets, list(self.data), "data")
        check_known("release", self.release, self.datasets, "datasets")
        if self.pool == self.holdouts() and len(self.pool) == 1:
            raise ValueError("The pool needs an LLM to train on besides the holdout.")
        if self.release and "lemon" not in self.monitors:
            raise ValueError("`release` needs `lemon` among the `monitors`.")
        if "per_cell" in self.network.model_fields_set:
            raise ValueError("Choose the per-cell variant in `monitors`, not in `network`.")
        return self

    def holdouts(self) -> list[str]:
        return self.pool if self.holdout == "all" else [self.holdout]

    def llm_file(self, name: str) -> Path:
        return self.catalog / f"{name}.yaml"

    def llm(self, name: str) -> LLMSpec:
        return read_validated(LLMSpec, self.llm_file(name))


def check_known(field: str, names: list[str], known: list[str], section: str) -> None:
    if unknown := [name for name in names if name not in known]:
        raise ValueError(
            f"`{field}` has the unknown name {unknown[0]!r}. "
            f"Known names, from `{section}`: {', '.join(known)}."
        )
