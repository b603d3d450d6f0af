"""`lemon calibrate`."""

from typing import Annotated

from typer import Option

from lemon.cli import options, terminal
from lemon.cli.destinations import check_new_folder
from lemon.cli.tally import is_all_reasoning
from lemon.errors import LemonError
from lemon.files import labels
from lemon.files.row import Row
from lemon.files.rows import opened
from lemon.files.scoring import Reading, scored


def calibrate(
    file: options.File,
    llm: options.LLM,
    out: options.NewMonitor,
    false_alarm_rate: Annotated[float, Option(help="Share of faithful responses flagged.")] = 0.1,
    all_faithful: Annotated[
        bool, Option("--all-faithful", "--all-innocent", help="No row is bad.")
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
    """Reset the threshold from your examples, labelled by `hallucinated`, `quotes` or `spans`.

    A jailbreak monitor takes a file of innocent prompts, with --all-innocent.
    """
    from lemon.calibration import check_enough

    check_new_folder(out, file)
    variables = options.parse_template_options(template_options)
    with opened(file, options.parse_columns(columns), encoding, format, sheet) as source:
        rows = list(source.rows())
    loaded = options.load_monitor(monitor)
    reading = Reading(loaded.objective == "hallucination", variables)
    responses = [row.record(reading.answered).response for row in rows]
    if reading.answered:
        names = ["faithful responses", "hallucinated responses"]
        rows, wrong = _labelled(rows, responses, all_faithful)
    elif all_faithful:
        names, wrong = ["innocent prompts"], [False] * len(rows)
    else:
        raise LemonError(f"Keep only innocent prompts in {source.name}, and pass --all-innocent.")
    check_enough(wrong.count(False), false_alarm_rate)

    results = scored(options.attach(loaded, llm, device, dtype), rows, reading)
    scores: list[list[float]] = [[] for _ in names]
    for (row, result), label in zip(terminal.progress(results, len(rows)), wrong, strict=True):
        if isinstance(result, str):  # Leaving it out would shift the threshold unseen.
            raise row.error(result)
        if not is_all_reasoning(result.to_json()):  # Nothing was checked, as in an empty response.
            scores[label].append(result.score)
    calibrated = loaded.with_threshold(scores[False], false_alarm_rate)
    calibrated.save(out)
    print(f"Threshold {calibrated.threshold:.3f} (was {loaded.threshold:.3f}).")
    for name, values in zip(names, scores, strict=True):
        if values:
            flagged = sum(value > calibrated.threshold for value in values)
            print(f"It flags {flagged} of your {len(values)} {name}.")
    terminal.print_monitor_option(out)


def _labelled(
    rows: list[Row], responses: list[str | None], all_faithful: bool
) -> tuple[list[Row], list[bool]]:
    """The rows whose response is not empty, and whether each is hallucinated."""
    if all_faithful == any(row.has(column) for row in rows for column in labels.COLUMNS):
        raise LemonError(
            f"Give {rows[0].file} a column of {labels.COLUMNS}, or pass --all-faithful, not both."
        )
    kept = [(row, text) for row, text in zip(rows, responses, strict=True) if text]
    wrong = [not all_faithful and bool(labels.wrong_spans(row, text)) for row, text in kept]
    return [row for row, _ in kept], wrong
