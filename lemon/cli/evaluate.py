"""`lemon evaluate`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from lemon.cli import options, terminal
from lemon.cli.destinations import check_file
from lemon.cli.page import SUFFIXES, Page
from lemon.cli.score import SOME_FAILED
from lemon.cli.tally import Tally
from lemon.extras import require
from lemon.files.results import line_of
from lemon.files.rows import opened
from lemon.files.scoring import Reading, scored


def evaluate(
    file: options.File,
    llm: options.LLM,
    html: Annotated[Path | None, Option(help="Also write a page with the curve and rows.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON instead.")] = False,
    columns: options.ColumnNames = None,
    encoding: options.Encoding = "utf-8",
    format: options.Format = None,
    sheet: options.Sheet = None,
    template_options: options.TemplateOptions = None,
    monitor: options.MonitorName = None,
    device: options.Device = "auto",
    dtype: options.Dtype = None,
) -> None:
    """Measure the monitor on your rows, labelled by `hallucinated`, `quotes` or `spans`.

    A jailbreak monitor takes prompts that are labelled by `attack`.
    """
    require("tune", "`lemon evaluate`")
    from pipeline.local.drawing import curve_picture
    from pipeline.local.evaluation import evaluation_of
    from pipeline.local.rows import read_labelled

    if html:
        check_file("--html", html, SUFFIXES, file)
    variables, loaded = (
        options.parse_template_options(template_options),
        options.load_monitor(monitor),
    )
    reading = Reading(loaded.objective == "hallucination", variables)
    with opened(file, options.parse_columns(columns), encoding, format, sheet) as source:
        rows = read_labelled(source.rows(), reading)
    pairs = scored(options.attach(loaded, llm, device, dtype), (x.row for x in rows), reading)
    results = [result for _, result in terminal.progress(pairs, len(rows))]
    evaluation = evaluation_of(rows, results, loaded.threshold)
    print(json.dumps(evaluation.to_json()) if as_json else terminal.inert(str(evaluation)))
    if html:
        page = Page(html, Path(source.name).name, llm, loaded.threshold, reading)
        page.tables, page.picture = evaluation.tables(), curve_picture(evaluation)
        tally = Tally(len(rows), finished=True)
        for x, result in zip(rows, results, strict=True):
            tally.add(line := line_of(x.row.place, x.row.others(reading.answered), result))
            page.add(x.row, line, (x.wrong, x.spans))
        print(terminal.inert(f"The page is {page.write(tally)}."), file=sys.stderr)
    if any(isinstance(result, str) for result in results):
        raise Exit(SOME_FAILED)
