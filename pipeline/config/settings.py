"""params.yaml, validated.

Every stage imports this, so it knows no dataset and no method. Those validate their own sections,
and pipeline/checks/ puts the whole together.
"""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, StringConstraints, model_validator

from lemon.errors import LemonError
from pipeline.config.catalog import LLMSpec
from pipeline.config.validation import read_validated
from pipeline.examples.sampling import Sample

PARAMS = Path("params.yaml")
MOVED = {
    "ragtruth_url": "is now `data.ragtruth.url`",
    "tensortrust_url": "is now `data.tensortrust.url`",
    "redbench": "now lies inside `data.redbench`",
    "llms": "is gone, because every file in the catalog counts",
}
"""Settings of earlier projects."""

# Names become parts of paths and commands. A dot would split a dataset's key in params.yaml.
DatasetName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]
_LLM_NAME = re.compile(r"(?!(all|none|mean|outsider)$)[A-Za-z0-9][A-Za-z0-9._-]*")


class Data(BaseModel):
    """An entry of `data`. Any other keys are the settings of its kind of dataset."""

    model_config = ConfigDict(extra="allow", frozen=True)

    kind: str
    sample: Sample
    without: list[str] = []
    """Baselines that this dataset's table leaves out."""
    test_only: bool = False
    """With `training.together`: nothing learns from it, and its baselines learn from the others."""


class Compute(BaseModel):
    """Where stages run."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    device: Literal["auto", "cpu"] = "auto"
    """`auto` spreads an LLM over the GPUs that its stage can see, or uses the CPU."""
    gpus_per_llm: PositiveInt = 1
    """How many GPUs the flow or Ray gives each LLM, where there are any."""
    ray_address: str | None = None
    ray_cpus_per_llm: PositiveInt = 1
    training_devices: PositiveInt = 1
    """It multiplies the batch size, so it is the one setting here that training depends on."""
    training_strategy: Literal["auto", "ddp"] = "auto"
    training_cache_gb: float = Field(2, ge=0)
    """Graphs that were read once stay in memory up to this size."""


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    holdout: str
    pool: list[str] = Field(min_length=1)
    leave_out: Literal["llm", "family"] = "llm"
    families: dict[str, list[str]] = {}
    datasets: list[str] = Field(min_length=1)
    release: list[str]
    monitors: list[str] = Field(min_length=1)
    baselines: list[str]
    seeds: dict[str, PositiveInt] = {}
    labelled: list[PositiveInt] = []
    seed: int = Field(ge=0, lt=2**32)
    data: dict[DatasetName, Data]
    network: dict[str, Any]
    training: dict[str, Any]
    resamples: int = Field(ge=100, le=100_000)
    headline: dict[str, list[str]]
    compute: Compute
    catalog: Path
    code: Path

    @classmethod
    def load(cls, **changes: Any) -> Self:
        return read_validated(cls, PARAMS, **changes)

    @model_validator(mode="before")
    @classmethod
    def _is_current(cls, content: dict[str, Any]) -> dict[str, Any]:
        for name in sorted(MOVED.keys() & content.keys()):
            raise ValueError(f"`{name}` {MOVED[name]}. `lemon init .` upgrades a project.")
        return content

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        for field in ("pool", "datasets", "release", "monitors", "baselines", "labelled"):
            if len(set(names := getattr(self, field))) < len(names):
                raise ValueError(f"`{field}` names something twice.")
        llms, catalog = self.llms, f"{self.catalog}/"
        check_known("holdout", [self.holdout], ["all", *llms], catalog)
        check_known("pool", self.pool, llms, catalog)
        for llm in self.llms_in_use():
            if not _LLM_NAME.fullmatch(llm):
                raise ValueError(f"An LLM cannot be called {llm!r}. Rename {self.llm_file(llm)}.")
        if self.leave_out == "family":  # An LLM left off the list would train its relatives.
            members = [llm for family in self.families.values() for llm in family]
            check_known("pool", self.llms_in_use(), members, "families")
        check_known("datasets", self.datasets, list(self.data), "data")
        for name in self.datasets:
            check_known("per_llm", list(self.data[name].sample.per_llm), llms, catalog)
            check_known("without", self.data[name].without, self.baselines, "baselines")
        check_known("release", self.release, self.datasets, "datasets")
        for holdout in self.holdouts():
            if not self.training_llms(holdout):
                left_out = "the holdout" if self.leave_out == "llm" else f"{holdout}'s family"
                raise ValueError(f"The pool needs an LLM to train on besides {left_out}.")
        return self

    @property
    def llms(self) -> list[str]:
        """The names in the catalog."""
        return sorted(file.stem for file in self.catalog.glob("*.yaml"))

    @property
    def outsider(self) -> str | None:
        """The holdout, if it is one LLM outside the pool."""
        return None if self.holdout in ("all", *self.pool) else self.holdout

    def holdouts(self) -> list[str]:
        return self.pool if self.holdout == "all" else [self.holdout]

    def llms_in_use(self) -> list[str]:
        return list(dict.fromkeys([*self.pool, *self.holdouts()]))

    def training_llms(self, holdout: str) -> list[str]:
        """The LLMs whose labels the holdout's methods may learn from."""
        return sorted(set(self.pool) - self.left_out(holdout))

    def left_out(self, holdout: str) -> set[str]:
        families = self.families.values() if self.leave_out == "family" else []
        return {holdout}.union(*(family for family in families if holdout in family))

    def training_datasets(self, dataset: str) -> list[str]:
        """Those whose labels train the monitors that are tested on `dataset`."""
        if not self.training.get("together"):
            return [dataset]
        return sorted(name for name in self.datasets if not self.data[name].test_only)

    def baselines_of(self, dataset: str) -> list[str]:
        return [name for name in self.baselines if name not in self.data[dataset].without]

    def on_one_device(self) -> Self:
        """The same, with training in a single process."""
        single = {"training_devices": 1, "training_strategy": "auto"}
        return self.model_copy(update={"compute": self.compute.model_copy(update=single)})

    def llm_file(self, name: str) -> Path:
        return self.catalog / f"{name}.yaml"

    def llm(self, name: str) -> LLMSpec:
        return read_validated(LLMSpec, self.llm_file(name))


def check_known(field: str, names: list[str], known: list[str], source: str = "") -> None:
    if unknown := [name for name in names if name not in known]:
        raise LemonError(
            f"`{field}` has the unknown name {unknown[0]!r}. "
            f"Known names{source and f', from `{source}`'}: {', '.join(known)}."
        )
