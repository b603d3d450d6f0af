"""Read a YAML file into a pydantic model, with errors that name the file and the setting."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from lemon.errors import LemonError


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise LemonError(f"Cannot read {path}: {error}") from error
    if not isinstance(content, dict):
        raise LemonError(f"{path} must hold `name: value` lines.")
    return content


def read_validated[Model: BaseModel](model: type[Model], path: Path, **changes: Any) -> Model:
    return validated(model, _read_yaml(path) | changes, path)


def validated[Model: BaseModel](
    model: type[Model], content: Any, path: Path, *section: str
) -> Model:
    """`content` is what the file at `path` holds under the keys `section`."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        lines = []
        for problem in error.errors():
            setting = ".".join(map(str, (*section, *problem["loc"])))
            message = problem["msg"].removeprefix("Value error, ")
            lines.append(": ".join(filter(None, (str(path), setting, message))))
        raise LemonError("\n".join(lines)) from error
