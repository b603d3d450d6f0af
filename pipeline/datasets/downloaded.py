"""Files that are downloaded from a pinned commit."""

import os
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, ClassVar

import pooch
from pydantic import BaseModel, StringConstraints

from lemon.errors import DownloadError, LemonError
from lemon.files.rows import read_rows
from pipeline.config import layout
from pipeline.config.validation import validated
from pipeline.datasets.base import Dataset
from pipeline.storage.digests import text_digest

Url = Annotated[str, StringConstraints(pattern=r"^https?://")]
COPIES = "LEMON_DOWNLOADS"
"""This environment variable may name a folder that holds copies of the downloads, by name."""


class Download(BaseModel):
    """With a `path`, the files are read from that folder instead, and need not be upstream's."""

    name: ClassVar[str]

    path: Path | None = None
    url: Url
    """Of the folder that holds the files. A subclass gives upstream's as the default."""
    sha256: dict[str, str | None]
    """Each file's name and checksum. None is a checksum that is not known."""

    @property
    def local_files(self) -> Path | None:
        if self.path not in (None, layout.DOWNLOADS / self.name):
            return self.path
        copies = os.environ.get(COPIES)
        return Path(copies, self.name) if copies and Path(copies, self.name).is_dir() else None

    def folder(self) -> Path:
        if self.local_files:
            return self.local_files
        # A file with no checksum would otherwise be taken for that of any other address.
        upstream = self.url == type(self).model_fields["url"].default
        folder = layout.DOWNLOADS / self.name / ("" if upstream else text_digest([self.url])[:12])
        for file, checksum in self.sha256.items():
            _fetch(f"{self.url.rstrip('/')}/{file}", checksum, folder / file)
        return folder


class Downloaded(Download, Dataset):
    """A dataset that is made from one download."""


def read_upstream[Model: BaseModel](model: type[Model], path: Path) -> list[Model]:
    """The rows of a file. One that lacks a field of `model` raises an error that names both."""
    rows = read_rows(path, [field.alias or name for name, field in model.model_fields.items()])
    return [validated(model, row.values, path, row.place) for row in rows]


def _fetch(url: str, checksum: str | None, file: Path) -> None:
    advice = "If you have the files, set the dataset's `path` to their folder."
    try:
        pooch.retrieve(url, checksum, file.name, file.parent, progressbar=True)
    except OSError as error:  # Those of `requests` are among these, and some hold its response.
        status = getattr(getattr(error, "response", None), "status_code", None)
        may_pass = hasattr(error, "response") and (
            status is None or status >= 500 or status == HTTPStatus.TOO_MANY_REQUESTS
        )
        raise DownloadError(f"Could not download {url}: {error}\n{advice}", may_pass) from error
    except ValueError as error:
        raise LemonError(f"{url} does not have the SHA-256 {checksum}.\n{advice}") from error
