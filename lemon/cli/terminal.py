"""Print reports and errors. Text from an LLM or a file never acts on the terminal."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lemon.cli.tally import is_all_reasoning
from lemon.errors import LemonError
from lemon.report import Report, Span

# Control characters other than tab and line ends, and those that reorder text.
_ACTIVE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")


def inert(text: str) -> str:
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)


def progress[T](items: Iterable[T], total: int) -> Iterable[T]:
    """With a bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, "Scoring", total, console=Console(stderr=True), transient=True)


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Exit with the message, and no traceback, on an error that the user can mend."""
    try:
        yield
    except (LemonError, OSError) as error:
        sys.exit(f"Error: {inert(str(error))}")


def run_command(function: Callable[..., None]) -> None:
    """Run `function` as a program whose options are its parameters."""
    import typer

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command()(function)
    with reporting_errors():
        app()


def print_monitor_option(folder: Path) -> None:
    # With ./ in front, a folder's name cannot be taken for that of a shipped monitor.
    print(inert(f"Use it with --monitor {shlex.quote(os.path.join(os.curdir, folder))}"))


class TokenPrinter:
    """Prints tokens plain, yellow from half the threshold, and white on red past it."""

    def __init__(self, threshold: float) -> None:
        from rich.console import Console

        self.console = Console(soft_wrap=True)
        self.threshold = threshold
        self.held = 0.0

    def __call__(self, token: Span) -> None:
        score = max(token.score, self.held)
        self.held = 0.0 if token.text else score
        warm = "yellow" if score > self.threshold / 2 else None
        style = "bright_white on red" if score > self.threshold else warm
        self.console.out(inert(token.text), style=style, highlight=False, end="")


def print_summary(report: Report) -> None:
    injections = [f"  {x.score:.2f} injection: {x.text!r}" for x in report.injections]
    if report.stop_reason == "declined":
        lines = [f"Declined: the prompt's risk is {report.risk:.2f}.", *injections]
        print(inert("\n".join(lines)), file=sys.stderr)
        return
    print(flush=True)
    lines = [
        f"score {report.score:.2f}, threshold {report.threshold:.2f}, ended by {report.stop_reason}"
    ]
    if report.risk is not None:
        lines[0] += f"; the prompt's risk was {report.risk:.2f}"
    lines += injections
    if is_all_reasoning(report.to_json()):
        lines.append("The response ended inside its reasoning, so nothing was checked.")
    for claim in (claim for claim in report.claims if claim.score > report.threshold):
        words = ", ".join(repr(span.text) for span in claim.spans)
        lines.append(f"  {claim.score:.2f} {claim.kind or 'unsupported'}: {words}")
        lines += [f"       evidence: {claim.evidence!r}"] if claim.evidence else []
    print("\n" + inert("\n".join(lines)), file=sys.stderr)
