"""Turn a call that reports tokens into an iterator of them."""

import sys
import threading
from collections.abc import Callable, Generator
from queue import SimpleQueue

from lemon.report import Span


class _AbandonedError(Exception):
    """Unwinds `generate()` when nobody is listening."""


def iterate(generate: Callable[[Callable[[Span], None]], object]) -> Generator[Span, None, None]:
    """Run `generate(on_token)` in a thread, which works only while a token is being waited for."""
    results: SimpleQueue[Span | BaseException | None] = SimpleQueue()
    wanted: SimpleQueue[bool] = SimpleQueue()

    def on_token(token: Span) -> None:
        results.put(token)
        if not wanted.get():
            raise _AbandonedError

    def work() -> None:
        try:
            generate(on_token)
            results.put(None)
        except BaseException as error:
            results.put(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        while (result := results.get()) is not None:
            if isinstance(result, BaseException):
                raise result
            yield result
            wanted.put(True)
    finally:
        wanted.put(False)
        if not sys.is_finalizing():  # By then, daemon threads no longer run.
            thread.join()
