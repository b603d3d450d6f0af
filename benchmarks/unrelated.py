"""`lemon score` on long rows that share nothing, beside eager attention and beside `nli`."""

from contextlib import chdir
from tempfile import TemporaryDirectory

from benchmarks.measure import SMALL, in_turns, timed
from benchmarks.passes import Rows, command_seconds, forward, rows_of, start_seconds
from lemon import Monitor, Monitored
from lemon.claims.passages import Passages
from lemon.cli.terminal import run_command
from lemon.llm.loading import load_llm
from pipeline.methods.baselines.nli import Checker, Entailment

NLI_ROWS = 3
EAGER_ROWS = 15


def main(llm: str = SMALL, rows: int = 200) -> None:
    """The rows are all of one size, so a few eager passes before and after stand for them all."""
    monitored = Monitor.load().attach(*load_llm(llm))
    made = rows_of(monitored.encoder, 600, 150, rows)
    few = made[:EAGER_ROWS]
    forward(monitored, "eager", few[:1])  # Warms up.
    before, own = timed(forward, monitored, "eager", few), command_seconds(llm, made)
    each = (before + timed(forward, monitored, "eager", few)) / (2 * len(few))
    eager = start_seconds(llm) + rows * each
    print(f"lemon score, {rows} rows: {own:.0f} s, {eager / own:.2f}× as fast as eager", flush=True)
    _compare_with_nli(monitored, made[:NLI_ROWS])


def _compare_with_nli(monitored: Monitored, rows: Rows) -> None:
    """The pipeline's baseline judges each sentence against the prompt, with an empty cache."""
    with TemporaryDirectory() as folder, chdir(folder):
        checker = Checker(Entailment.model, Entailment.revision, "auto")
        checker.doubts("Warm up.", ["Yes."])
        sides = {
            "score": lambda row: monitored.score(*row),
            "nli": lambda row: checker.doubts(row[0], Passages.of([row[1]]).texts),
        }
        seconds = in_turns(sides, rows)
    print(f"score, {len(rows)} of them: {seconds['nli'] / seconds['score']:.1f}× as fast as nli")


if __name__ == "__main__":
    run_command(main)
