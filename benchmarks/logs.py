"""`score` on long rows that start alike, as those of a log do, beside eager attention."""

from functools import partial

from benchmarks.measure import SMALL, in_turns, text_of
from benchmarks.passes import forward, rows_of, score
from lemon import Monitor
from lemon.cli.terminal import run_command
from lemon.llm.loading import load_llm

TURNS = 2


def main(llm: str = SMALL, rows: int = 8) -> None:
    """A call scores --rows of 600 + 150 tokens, whose template and next 400 tokens are common."""
    monitored = Monitor.load().attach(*load_llm(llm))
    start = text_of(monitored.encoder, 400, seed=5000)
    made = rows_of(monitored.encoder, 200, 150, TURNS * rows)
    made = [(f"{start}\n{own}", text) for own, text in made]
    sides = {
        "score": partial(score, monitored),
        "eager": partial(forward, monitored, "eager"),
    }
    in_turns(sides, [made[:1]])  # Warms up.
    own, eager = in_turns(sides, (made[turn::TURNS] for turn in range(TURNS))).values()
    print(f"score, {rows} rows with a common start: {eager / own:.2f}× as fast as eager")


if __name__ == "__main__":
    run_command(main)
