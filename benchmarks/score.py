"""`score` and `lemon score`, beside a plain forward pass and an eager one with `output_attentions`.

Those two take one row at a time, and only run the LLM: they build no graph and score nothing.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from itertools import batched
from pathlib import Path

import torch

from benchmarks.measure import SMALL, in_turns, prompt_of, text_of, timed
from lemon import Monitor
from lemon.claims.passages import Passages
from lemon.cli.terminal import run_command
from lemon.files.scoring import CHUNK_ROWS
from lemon.llm.loading import load_llm
from pipeline.methods.baselines.nli import Checker, Entailment

Rows = list[tuple[str, str]]
ONE_ROW = {(48, 12): 12, (600, 150): 3, (2400, 600): 1}
"""Prompt and response tokens, and how many rows to time."""
NLI_ROWS = 3
ONE_PASS = """
import sys, torch, transformers as t
model = t.AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype="float32")
torch.no_grad()(model)(**t.AutoTokenizer.from_pretrained(sys.argv[1])("Hi", return_tensors="pt"))
"""


def main(llm: str = SMALL, rows: int = 1000, long_rows: int = 0) -> None:
    """Single rows of three lengths, then --rows short ones. Or only --long-rows of 600 + 150."""
    model, tokenizer = load_llm(llm)
    monitored = Monitor.load().attach(model, tokenizer)
    encoder = monitored.encoder

    @torch.no_grad()
    def forward(some: Rows, kernel: str) -> None:
        model.set_attn_implementation(kernel)
        for prompt, response in some:
            answer = encoder.response(response).ids
            ids = torch.tensor([encoder.prompt(prompt) + answer[:-1]], device=model.device)
            model(
                ids,
                logits_to_keep=len(answer),
                use_cache=False,
                output_attentions=kernel == "eager",
            )
        model.set_attn_implementation("sdpa")

    sides = {
        "score": lambda some: monitored.score(*map(list, zip(*some, strict=True))),
        "plain": lambda some: forward(some, "sdpa"),
        "eager": lambda some: forward(some, "eager"),
    }

    def made(prompt: int, response: int, count: int) -> Rows:
        return [
            (prompt_of(encoder, prompt, i), text_of(encoder, response, i)) for i in range(count)
        ]

    def show(title: str, seconds: dict[str, float], count: int = 1) -> None:
        own, plain, eager = seconds.values()
        ratios = f"{own / plain:.2f}× plain, {eager / own:.2f}× as fast as eager"
        print(f"{title}: {own / count:.2f} s, {ratios}", flush=True)

    in_turns(sides, [made(48, 12, 1)])  # Warms up.
    if long_rows:
        unrelated = made(600, 150, long_rows)
        seconds = in_turns(sides, map(list, batched(unrelated, 4, strict=False)))
        show(f"{long_rows} rows of (600, 150)", seconds)
        _compare_with_nli(sides["score"], unrelated[:NLI_ROWS])
        return
    for size, count in ONE_ROW.items():
        show(f"one row of {size}", in_turns(sides, ([row] for row in made(*size, count))), count)
    if not rows:
        return
    many = made(48, 12, rows)
    seconds = in_turns(sides, (many[i : i + CHUNK_ROWS] for i in range(0, rows, CHUNK_ROWS)))
    show(f"{rows} rows", seconds)

    start = timed(_python, "-c", ONE_PASS, llm)
    with tempfile.TemporaryDirectory() as folder:
        for count in (1, rows):
            lines = (json.dumps({"prompt": p, "response": r}) for p, r in many[:count])
            (file := Path(folder, "rows.jsonl")).write_text("\n".join(lines))
            own = timed(_python, "-m", "lemon", "score", "--llm", llm, str(file))
            others = {
                name: start + seconds[name] * (count - 1) / rows for name in ("plain", "eager")
            }
            show(f"lemon score, {count} rows, start-up on all sides", {"score": own} | others)


def _compare_with_nli(score: Callable[[Rows], object], rows: Rows) -> None:
    """The pipeline's baseline judges each sentence against the prompt, with an empty cache."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        checker = Checker(Entailment.model, Entailment.revision, "auto")
        checker.doubts("Warm up.", ["Yes."])

        def nli(some: Rows) -> None:
            for prompt, text in some:
                checker.doubts(prompt, Passages.of([text]).texts)

        seconds = in_turns({"score": score, "nli": nli}, ([row] for row in rows))
    print(f"{len(rows)} of them: {seconds['nli'] / seconds['score']:.1f}× as fast as nli")


def _python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


if __name__ == "__main__":
    run_command(main)
