"""`score` and `lemon score`, beside a plain forward pass and an eager one."""

from collections.abc import Callable
from functools import partial

from benchmarks.measure import SMALL, in_turns
from benchmarks.passes import Rows, command_seconds, forward, rows_of, score, start_seconds
from lemon import Monitor
from lemon.cli.terminal import run_command
from lemon.files.scoring import CHUNK_ROWS
from lemon.llm.loading import load_llm

ONE_ROW = {(48, 12): 12, (600, 150): 3, (2400, 600): 1}
"""Prompt and response tokens, and how many rows to time."""


def main(llm: str = SMALL, rows: int = 1000) -> None:
    """Single rows of three lengths, then --rows short ones."""
    monitored = Monitor.load().attach(*load_llm(llm))
    made = partial(rows_of, monitored.encoder)
    sides: dict[str, Callable[[Rows], object]] = {
        "score": partial(score, monitored),
        "plain": partial(forward, monitored, "sdpa"),
        "eager": partial(forward, monitored, "eager"),
    }
    in_turns(sides, [made(48, 12, 1)])  # Warms up.
    for size, count in ONE_ROW.items():
        _show(f"one row of {size}", in_turns(sides, ([row] for row in made(*size, count))), count)
    if not rows:
        return
    many = made(48, 12, rows)
    seconds = in_turns(sides, (many[i : i + CHUNK_ROWS] for i in range(0, rows, CHUNK_ROWS)))
    _show(f"{rows} rows", seconds)

    start = start_seconds(llm)
    for count in (1, rows):
        own = {"score": command_seconds(llm, many[:count])}
        others = {name: start + seconds[name] * (count - 1) / rows for name in ("plain", "eager")}
        _show(f"lemon score, {count} rows, start-up on all sides", own | others)


def _show(title: str, seconds: dict[str, float], count: int = 1) -> None:
    own, plain, eager = seconds.values()
    ratios = f"{own / plain:.2f}× plain, {eager / own:.2f}× as fast as eager"
    print(f"{title}: {own / count:.2f} s, {ratios}", flush=True)


if __name__ == "__main__":
    run_command(main)
