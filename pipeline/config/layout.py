"""Where each artifact lies, relative to the project. The two dvc.yaml files name the same paths."""

from pathlib import Path

DATA = Path("data")
CHECKED = DATA / "checked"
"""What the `check` stage works out from params.yaml for the other stages."""
OUTSIDER = CHECKED / "outsider" / "name"
"""Holds the holdout's name if it is outside the pool, and is blank otherwise."""
INPUTS, WEIGHTS = CHECKED / "inputs", CHECKED / "weights"
"""Links to each dataset's files and each LLM's folder, so that DVC has a fixed path to watch."""
START = CHECKED / "start"
"""A link to the monitor in `training.start`, or else a file that never changes."""
CODE = CHECKED / "code"
"""For each stage, a list of the code that it imports."""
DOWNLOADS, CACHE, WORK = DATA / "downloads", DATA / "cache", DATA / "work"
"""These three only save time, and DVC does not track them."""
DIGESTS = DATA / "digests"
"""A stage cannot depend on a list of outputs, so it depends on a folder of their digests."""
LIVE = "live"
"""Inside a monitor's folder: the same weights, reading only a few layers."""


def checked(dataset: str) -> Path:
    return CHECKED / "datasets" / dataset


def examples(dataset: str) -> Path:
    return DATA / "examples" / f"{dataset}.parquet"


def responses(dataset: str, llm: str) -> Path:
    return _folder("responses", dataset, llm) / f"{llm}.parquet"


def graphs(dataset: str, llm: str) -> Path:
    return _folder("graphs", dataset, llm) / f"{llm}.zarr"


def labels(dataset: str, llm: str) -> Path:
    return _folder("labels", dataset, llm) / f"{llm}.parquet"


def monitor(dataset: str, holdout: str, method: str) -> Path:
    return _folder("monitors", dataset, holdout) / holdout / method


def run(monitor: Path, index: int) -> Path:
    """The folder of one of a method's seeds."""
    return monitor / f"seed-{index}" if index else monitor


def adapted(dataset: str, holdout: str, count: int) -> Path:
    return monitor(dataset, holdout, "adapted") / str(count)


def baselines(dataset: str, holdout: str) -> Path:
    return monitor(dataset, holdout, "baselines")


def evaluation(dataset: str, holdout: str) -> Path:
    return _folder("evaluations", dataset, holdout) / holdout


def report(dataset: str) -> Path:
    return DATA / "reports" / dataset


def release(dataset: str) -> Path:
    return DATA / "releases" / dataset


def labels_digest(dataset: str, llm: str) -> Path:
    """Stands for the LLM's graphs and labels."""
    return _folder("digests/labels", dataset, llm) / llm


def training_data(datasets: list[str], llms: list[str]) -> list[Path]:
    """All that a fit reads. A text network also learns from examples that no LLM has replayed."""
    labelled = (labels_digest(dataset, llm) for dataset in datasets for llm in llms)
    return [*map(examples, datasets), *labelled]


def pool_digest(dataset: str) -> Path:
    return DIGESTS / "pools" / dataset


def monitor_digest(dataset: str, holdout: str, name: str) -> Path:
    return _folder("digests/monitors", dataset, holdout) / holdout / name


def cells_digests(dataset: str, holdout: str) -> list[Path]:
    """One for the report of all holdouts, and one for the report of this holdout alone."""
    folder = _folder("digests/cells", dataset, holdout)
    return [folder / "all" / holdout, folder / holdout / "pool"]


def outsider_mark(dataset: str, holdout: str) -> Path:
    """The report depends on this file's folder, which no stage fills for an outsider."""
    return DIGESTS / "cells" / dataset / holdout / "outsider"


def outsider(dataset: str, phase: str) -> Path:
    """The output of `extract-outsider` is called `extracted`, and the other one `evaluated`."""
    return DATA / "outsider" / dataset / phase


def _folder(kind: str, dataset: str, llm: str) -> Path:
    """DVC lets no two stages name one output, so the outsider's files lie apart from the pool's."""
    if not OUTSIDER.is_file() or OUTSIDER.read_text().strip() != llm:
        return DATA / kind / dataset
    return outsider(dataset, "extracted" if kind in ("responses", "graphs") else "evaluated") / kind
