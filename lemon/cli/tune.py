"""`lemon tune`."""

from enum import StrEnum
from typing import Annotated, Any

from typer import Option

from lemon.cli import options, terminal
from lemon.cli.destinations import check_new_folder
from lemon.extras import require
from lemon.files.rows import opened
from lemon.files.scoring import Reading


class Language(StrEnum):
    en = "en"
    de = "de"
    es = "es"
    zh = "zh"


def tune(
    file: options.File,
    llm: options.LLM,
    out: options.NewMonitor,
    false_alarm_rate: Annotated[
        float | None, Option(help="Share of faithful responses flagged. Default: the monitor's.")
    ] = None,
    make_errors: Annotated[
        Language | None,
        Option(help="The language of unlabelled, faithful rows, of which rules make wrong ones."),
    ] = None,
    columns: options.ColumnNames = None,
    encoding: options.Encoding = "utf-8",
    format: options.Format = None,
    sheet: options.Sheet = None,
    template_options: options.TemplateOptions = None,
    monitor: options.MonitorName = None,
    device: options.Device = "auto",
    dtype: options.Dtype = None,
) -> None:
    """Fine-tune the monitor on rows that are labelled as for `evaluate`.

    It saves the original monitor if cross-validation shows no gain, or the rows are too few.
    """
    require("tune", "`lemon tune`")
    from pipeline.local import tuning

    check_new_folder(out, file)
    variables, loaded = (
        options.parse_template_options(template_options),
        options.load_monitor(monitor),
    )
    reading = Reading(loaded.objective == "hallucination", variables)
    language: Any = make_errors and make_errors.value
    with opened(file, options.parse_columns(columns), encoding, format, sheet) as source:
        rows = tuning.prepared(loaded, source.rows(), reading, false_alarm_rate, language)
    if not (result := tuning.too_few(loaded, rows)):
        result = tuning.tuned(options.attach(loaded, llm, device, dtype), rows, false_alarm_rate)
    result.monitor.save(out)
    if language:
        print("The wrong rows are rule-labelled, so these figures say nothing of real errors.\n")
    print(result)
    terminal.print_monitor_option(out)
