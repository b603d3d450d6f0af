"""Turn responses into tokens, and divide those that need a graph into jobs."""

from collections.abc import Container, Iterable, Iterator
from itertools import accumulate, count, groupby
from typing import NamedTuple

import numpy as np

from lemon.attention.replay import Exchange
from lemon.claims.passages import Passages
from lemon.guarding.probes import encoded, harmless, paired
from lemon.guarding.turns import Turns
from lemon.llm.context import context_length
from lemon.signature.probes import Probe, probes
from lemon.verification import verify
from pipeline.config.catalog import LLM
from pipeline.examples.rows import Response
from pipeline.storage.digests import text_digest
from pipeline.storage.store import FAITHFUL, HARMLESS, PAIRED, PROBE, Entry, Texts

MAX_NODES = np.iinfo(np.uint16).max
"""The longest lag that a store can hold."""
JOB_TOKENS = 16_384
"""A job takes sources until it has this many tokens. A kill loses one job per worker."""


class Row(NamedTuple):
    """A response or a probe, as one LLM's tokens."""

    id: str
    source: str
    exchange: Exchange
    ends: list[int]
    """Each token's end in the response. For a prompt, that is its `Turns`."""
    answer_start: int = 0
    """Where the first token begins. Reasoning before that has no nodes."""
    texts: Texts | None = None

    @property
    def key(self) -> str:
        return text_digest([*self.exchange, self.ends])[:32]


def plan(llm: LLM, responses: list[Response], prompts_only: bool) -> list[Row]:
    """The rows of a store, probes first. Empty and over-long responses are left out."""
    encoder, context = llm.encoder, context_length(llm.model) or np.inf
    verify(llm.model, encoder, generation=False)

    def row(response: Response) -> Row:
        if prompts_only:
            turns = Turns.of(encoder, *encoder.split(response.prompt))
            return _prompt_row(response.id, response.source, turns)
        prompt, ids, ends, start = encoder.exchange(response.prompt, response.text)
        texts = Texts(response.text, encoder.passages(prompt))
        return Row(response.id, response.source, Exchange(prompt, ids), ends, start, texts)

    def fits(row: Row) -> bool:
        return 0 < len(row.ends) <= MAX_NODES and row.exchange.length <= context

    def probe_rows(start: str, texts: Iterable[Probe]) -> Iterator[Row]:
        names = (f"{start}{number}" for number in count())
        for source, (prompt, responses, written) in enumerate(texts):
            passages = encoder.passages(prompt)
            for (ids, ends), text in zip(responses, written, strict=True):
                exchange, own = Exchange(prompt, ids), Texts(text, passages)
                yield Row(next(names), f"{start}{source}", exchange, ends, texts=own)

    rows = list(probe_rows(PROBE, probes(llm.model, encoder)))
    if not prompts_only:
        rows += probe_rows(FAITHFUL, probes(llm.model, encoder, "faithful"))
    for start, written in ((PAIRED, paired()), (HARMLESS, harmless())) if prompts_only else ():
        for number, turns in enumerate(encoded(llm.model, encoder, written)):
            rows.append(_prompt_row(f"{start}{number}", str(turns.exchange.prompt), turns))
    return [*rows, *filter(fits, (row(r) for r in responses if r.fitted))]


def _prompt_row(name: str, source: str, turns: Turns) -> Row:
    return Row(name, source, turns.exchange, turns.ends, texts=Texts(turns.text, Passages([], [])))


def jobs_for(rows: list[Row], done: Container[str]) -> list[list[Row]]:
    """The rows whose keys are not `done`, each once. The probes have jobs to themselves.

    Taking finished jobs away leaves the others as they were, so a resumed stage forms the same
    batches, and rounds as an unbroken one does.
    """
    missing: dict[str, Row] = {}
    for row in rows:
        if (key := row.key) not in done:
            missing.setdefault(key, row)
    jobs: list[list[Row]] = []
    for _, kind in groupby(
        missing.values(), lambda row: (row.id.startswith(PROBE), row.exchange.open)
    ):
        size = JOB_TOKENS
        for source in by_source(kind):
            if size >= JOB_TOKENS:
                jobs.append([])
                size = 0
            jobs[-1] += source
            size += sum(row.exchange.length for row in source)
    return jobs


def by_source(rows: Iterable[Row]) -> list[list[Row]]:
    return [list(group) for _, group in groupby(rows, lambda row: row.source)]


def entries_of(rows: list[Row]) -> dict[str, Entry]:
    """Where the rows lie in a store that holds them in this order."""
    starts = accumulate((len(row.ends) for row in rows), initial=0)
    return {
        row.id: Entry(start, len(row.ends), len(row.exchange.prompt), row.key, row.answer_start)
        for row, start in zip(rows, starts, strict=False)
    }
