"""Say which extra to install, in place of an import error."""

from importlib.util import find_spec

from lemon.errors import LemonError

_NEEDS = {
    "pipeline": ("dvc",),
    "serve": ("fastapi", "httpx", "prometheus_client", "uvicorn"),
    "tune": ("matplotlib", "polars", "pooch", "pytorch_lightning", "sklearn", "zarr"),
}


def require(extra: str, feature: str) -> None:
    if not all(map(find_spec, _NEEDS[extra])):
        raise LemonError(f"{feature} needs the `{extra}` extra: install lemon-monitor[{extra}].")
