"""Replay an LLM's responses through it, and store their graphs. Known graphs are reused."""

import shutil
from pathlib import Path

from lemon.errors import LemonError
from pipeline.config import layout
from pipeline.config.contents import Contents
from pipeline.config.progress import progress
from pipeline.config.settings import Settings
from pipeline.examples.rows import read_responses
from pipeline.inference import extraction
from pipeline.inference.planning import Row, entries_of, jobs_for, plan
from pipeline.inference.workers import Workers
from pipeline.storage.digests import digest
from pipeline.storage.graph_cache import GraphCache
from pipeline.storage.resume import cache_folder, publish, work_folder
from pipeline.storage.store import PROBE, DamagedStoreError, Origin
from pipeline.storage.writing import Header

COMPRESSED_SHARE = 0.8
"""A little above what stores of real LLMs take."""


def run(settings: Settings, dataset: str, llm: str) -> None:
    source, output = layout.responses(dataset, llm), layout.graphs(dataset, llm)
    responses, contents = read_responses(source), Contents.read(dataset)
    workers = Workers(settings.llm(llm), settings.compute)

    rows = workers.call(plan, responses, contents.nodes == "prompt")
    kept = sum(not row.id.startswith(PROBE) for row in rows)
    print(f"{llm}: {kept} responses; {len(responses) - kept} empty or too long.")
    if not kept:
        raise LemonError(f"Every response in {source} is empty or longer than {llm}'s context.")

    spec = workers.spec
    header = Header(Origin(llm, digest(source)), spec.dtype.cpu, spec.commit)
    folder = cache_folder("graphs", llm, spec.stamp(), code=extraction.CODE)
    cache = GraphCache(folder, extraction.array_names(contents.edges, contents.hidden))
    # Finished jobs are in the cache, so nothing in the work folder is worth keeping.
    shutil.rmtree(work := work_folder(output, code=extraction.CODE))
    work.mkdir()
    try:
        store = _make_store(rows, header, cache, workers, work)
    except DamagedStoreError as error:
        print(f"{error}\nThe damaged graphs are extracted again.", flush=True)
        cache.remove_damaged()
        store = _make_store(rows, header, cache, workers, work)
    publish(store, output)


def _make_store(
    rows: list[Row], header: Header, cache: GraphCache, workers: Workers, work: Path
) -> Path:
    jobs = jobs_for(rows, cache.keys())
    missing = [row for job in jobs for row in job]
    print(f"{len(missing)} of {len(rows)} graphs are left to extract, in {header.precision}.")
    _check_disk(work, workers.call(extraction.bytes_per_token, cache.arrays), missing + rows)
    arguments = {number: (job, cache.arrays, header, work) for number, job in enumerate(jobs)}
    for _, part in progress(workers.map(extraction.fill, arguments), "Extracting", len(jobs)):
        cache.add(part)
        shutil.rmtree(part)
    header = header._replace(texts={row.id: row.texts for row in rows if row.texts})
    cache.assemble(store := work / "store.zarr", header, entries_of(rows))
    return store


def _check_disk(folder: Path, bytes_per_token: int, written: list[Row]) -> None:
    """A new graph is written twice, and its first copy goes when the store is complete."""
    need = COMPRESSED_SHARE * bytes_per_token * sum(len(row.ends) for row in written)
    free = shutil.disk_usage(folder).free
    estimate = f"graphs need up to {need / 1e6:,.1f} MB, and {free / 1e6:,.0f} MB are free"
    if need > free:
        raise LemonError(f"Not enough disk at {folder}: the {estimate}. Finished graphs are kept.")
    print(f"The {estimate}.", flush=True)
