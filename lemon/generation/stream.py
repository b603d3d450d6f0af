"""Turn a call that reports tokens into an iterator of them."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

from lemon.report import Span


class _AbandonedError(Exception):
    """Unwinds `generate()` when nobody is listening."""


def iterate(generate: Callable[[Callable[[Span], None]], object]) -> Generator[Span, None, None]:
    """Run `generate(on_token)` in a thread. Closing the iterator ends it at the next token."""
    queue: SimpleQueue[Span | None] = SimpleQueue()
    abandoned = threading.Event()

    def on_token(token: Span) -> None:
        if abandoned.is_set():
            raise _AbandonedError
        queue.put(token)

    with ThreadPoolExecutor(max_workers=1) as pool:
        future = pool.submit(generate, on_token)
        future.add_done_callback(lambda _: queue.put(None))
        try:
            yield from iter(queue.get, None)
            future.result()
        finally:
            abandoned.set()
