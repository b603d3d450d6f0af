"""`lemon score`."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from lemon.cli import job, options, terminal
from lemon.cli.destinations import check_file
from lemon.cli.page import SUFFIXES, Page
from lemon.cli.tally import Tally
from lemon.files.journal import Journal
from lemon.files.results import WRITERS, Line, line_of
from lemon.files.row import Row
from lemon.files.rows import opened
from lemon.files.scoring import Reading, scored

if TYPE_CHECKING:
    from lemon.monitored import Monitored

SOME_FAILED = 4
"""The exit status of a finished run in which some rows have an error."""


def score(
    file: options.File,
    llm: options.LLM,
    out: Annotated[
        Path | None,
        Option(help="Write a .jsonl, .csv or .parquet file instead. An interrupted run resumes."),
    ] = None,
    html: Annotated[Path | None, Option(help="Also write a page for review, worst first.")] = None,
    fail_fast: Annotated[
        bool, Option("--fail-fast", help="Stop at the first row that cannot be scored.")
    ] = False,
    columns: options.ColumnNames = None,
    encoding: options.Encoding = "utf-8",
    format: options.Format = None,
    sheet: options.Sheet = None,
    template_options: options.TemplateOptions = None,
    monitor: options.MonitorName = None,
    device: options.Device = "auto",
    dtype: options.Dtype = None,
) -> None:
    """Score responses that any LLM wrote, or prompts. Prints one JSON line per row, in order.

    A row that cannot be scored gets a line with its `error`, and the exit status is then 4.
    """
    variables = options.parse_template_options(template_options)
    for option, path, suffixes in (("--out", out, WRITERS), ("--html", html, SUFFIXES)):
        if path:
            check_file(option, path, suffixes, file)
    with ExitStack() as stack:
        source = stack.enter_context(
            opened(file, options.parse_columns(columns), encoding, format, sheet)
        )
        loaded = options.load_monitor(monitor)
        reading = Reading(loaded.objective == "hallucination", variables)
        total, read = reading.survey(source.rows())
        # A column such as `system` may mean something else, and only the user can tell.
        print(terminal.inert(f"Reading the columns {', '.join(read)}."), file=sys.stderr)
        if journal := Journal(out) if out else None:
            stack.enter_context(journal.locked())
            journal.check(described := job.describe(source, loaded, variables))
        monitored = options.attach(loaded, llm, device, dtype)
        if journal and (done := journal.start(described | job.describe_llm(llm, monitored))):
            print(f"Resuming after {done:,} of {total:,} rows.", file=sys.stderr)
        page = Page(html, Path(source.name).name, llm, loaded.threshold, reading) if html else None

        tally, lines = Tally(total), _lines(monitored, source.rows(), reading, journal, fail_fast)
        try:
            for row, line in terminal.progress(lines, total) if out else lines:
                tally.add(line)
                if not journal:
                    print(json.dumps(line), flush=True)
                if page:
                    page.add(row, line)
            if journal:
                journal.finish()
            tally.finished = True
        finally:
            notes = [tally.summary()]
            if journal and not tally.finished:
                notes.append(f"The results so far are in {journal.path}, from which it can resume.")
            if page and tally.done:
                notes.append(f"The page is {page.write(tally)}.")
            print(terminal.inert(" ".join(notes)), file=sys.stderr)
    if tally.failed:
        raise Exit(SOME_FAILED)


def _lines(
    monitored: "Monitored",
    rows: Iterator[Row],
    reading: Reading,
    journal: Journal | None,
    fail_fast: bool,
) -> Iterator[tuple[Row, Line]]:
    """Each row with its line, which is taken from the journal or else added to it."""
    for line in journal.lines() if journal else ():
        row = next(rows)
        if fail_fast and line["error"]:
            raise row.error(line["error"])
        yield row, line
    for row, result in scored(monitored, rows, reading):
        if fail_fast and isinstance(result, str):
            raise row.error(result)
        line = line_of(row.place, row.others(reading.answered), result)
        if journal:
            journal.append(line)
        yield row, line
