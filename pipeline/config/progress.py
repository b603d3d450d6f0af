"""Progress that suits both a terminal and a log."""

import sys
from collections.abc import Iterable

from tqdm import tqdm


def progress[Item](items: Iterable[Item], title: str, total: int, done: int = 0) -> Iterable[Item]:
    interval = 0.2 if sys.stderr.isatty() else 15
    return tqdm(items, title, total, initial=done, mininterval=interval, maxinterval=60)
