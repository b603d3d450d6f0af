"""The one thread that runs the LLM. It gives every request a turn, within a bound on memory."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import torch

from lemon.errors import ContextError, UnsupportedError
from lemon.serving.batch import Batch
from lemon.serving.events import reason_of
from lemon.serving.jobs import Job
from lemon.serving.pasts import Pasts
from lemon.serving.writing import Writing
from lemon.verification import require

if TYPE_CHECKING:
    from lemon.monitored import Monitored

PREFIX_SHARE = 0.25
"""Of the memory, for the prompts of earlier requests."""
MAX_ROWS = 32


class Engine:
    """Jobs start in the order in which they came, as soon as their keys and values fit."""

    def __init__(self, monitored: "Monitored", cache_gb: float) -> None:
        self.pasts = pasts = Pasts(monitored.model)
        positions = cache_gb * 1e9 / pasts.bytes_per_position()
        pasts.room = int(PREFIX_SHARE * positions)
        self.room, self.shares = int(positions) - pasts.room, False
        with suppress(UnsupportedError):
            require(monitored.model, "batches")
            self.shares = pasts.is_plain and "position_ids" in pasts.blank.parameters
        self.arrived: deque[Job] = deque()
        """The only one of these that other threads touch."""
        self.waiting: list[Job] = []
        self.running: list[Job] = []
        self.batches: list[Batch] = []
        self.woken, self.is_closed = threading.Event(), False
        self.thread = threading.Thread(target=self._work, name="lemon-engine", daemon=True)
        self.thread.start()

    def submit(self, job: Job) -> None:
        if job.positions > self.room:
            raise ContextError(
                f"The prompt and the longest answer take {job.positions:,} tokens, but the server "
                f"has memory for {self.room:,}."
            )
        self.arrived.append(job)
        self.woken.set()

    def cancel(self, job: Job) -> None:
        job.is_over = True
        self.woken.set()

    def close(self) -> None:
        self.is_closed = True
        self.woken.set()
        self.thread.join()

    def _work(self) -> None:
        while not self.is_closed:
            self.woken.clear()
            with torch.inference_mode():
                is_busy = self._turn()
            if not (is_busy or self.is_closed):
                self.woken.wait()

    def _turn(self) -> bool:
        """A piece of each prompt or check, and a token of each answer. False if there was none."""
        self._admit()
        ready = [job for job in self.running if job.is_ready]
        for job in ready:
            with _failing([job]):
                if not job.is_over:
                    job.step(self.pasts)
        self._regroup()
        for batch in self.batches:
            with _failing(batch.rows):
                for writing, token, calls, logits in batch.step():
                    with _failing([writing]):
                        writing.advance(token, calls, logits)
        return bool(ready or self.batches)

    def _admit(self) -> None:
        while self.arrived:
            self.waiting.append(self.arrived.popleft())
        for job in (job for job in self.running if job.is_over):
            job.free()
        self.running, self.waiting = (
            [job for job in jobs if not job.is_over] for jobs in (self.running, self.waiting)
        )
        while self.waiting and self._fit([*self.running, self.waiting[0]]):
            self.running.append(self.waiting.pop(0))

    def _fit(self, jobs: list[Job]) -> bool:
        """Padding makes each row of a batch as long as its longest."""
        rows = [job.positions for job in jobs if isinstance(job, Writing) and self.shares]
        padding = len(rows) * max(rows, default=0) - sum(rows)
        return len(rows) <= MAX_ROWS and sum(job.positions for job in jobs) + padding <= self.room

    def _regroup(self) -> None:
        self.batches = [x for x in self.batches if not all(row.is_over for row in x.rows)]
        writings = (job for job in self.running if isinstance(job, Writing) and not job.is_over)
        joining = [writing for writing in writings if writing.has_read and writing.past]
        while joining and not (self.shares and self.batches):
            self.batches.append(Batch(joining.pop(0)))
        for batch in self.batches if self.shares else ():
            if joining or any(row.is_over for row in batch.rows):
                with _failing([*batch.rows, *joining]):
                    batch.regroup(joining, self.pasts)
        self.batches = [x for x in self.batches if not all(row.is_over for row in x.rows)]


@contextmanager
def _failing(jobs: Sequence[Job]) -> Iterator[None]:
    """An error ends these jobs, and not the engine."""
    try:
        yield
    except Exception as error:
        reason = reason_of(error)
        for job in jobs:
            if not job.is_over:
                job.fail(reason)
