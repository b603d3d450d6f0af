"""Fetch RAGTruth's two files."""

import pooch

from lemon.errors import LemonError
from pipeline import layout
from pipeline.settings import Settings


def run(settings: Settings) -> None:
    for name in layout.RAGTRUTH_FILES:
        url = f"{settings.ragtruth_url.rstrip('/')}/{name}"
        try:
            # Upstream publishes no digests. DVC records those of what arrived.
            pooch.retrieve(url, known_hash=None, fname=name, path=layout.DOWNLOAD, progressbar=True)
        except OSError as error:
            raise LemonError(
                f"Could not download {url}: {error}\n"
                "If you have the files, set data.ragtruth.path to their folder, outside data/."
            ) from error
