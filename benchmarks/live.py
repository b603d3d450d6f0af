"""What the shipped monitor adds to `generate()`.

Run-to-run noise is larger than the effect, so a plain and a monitored call take turns token by
token, as two greenlets of one thread.
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from greenlet import getcurrent, greenlet
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig

from lemon import Monitor, Monitored
from lemon.cli.terminal import run_command
from lemon.llm import load_llm

SENTENCE = "The harbour bridge opened in {} and carries {} trains a day. "


def main(
    llm: str = "HuggingFaceTB/SmolLM2-360M-Instruct",
    device: str = "auto",
    prompt_tokens: int = 1024,
    new_tokens: int = 48,
    batch: int = 1,
    repeats: int = 4,
    random_7b: bool = False,
) -> None:
    """With --random-7b, a random-weight Llama-2-7B on a GPU stands in, with --llm's tokenizer."""
    if random_7b:
        tokenizer = AutoTokenizer.from_pretrained(llm)
        config = LlamaConfig(vocab_size=len(tokenizer), max_position_embeddings=16384)
        with torch.device("cuda"):
            model = AutoModelForCausalLM.from_config(config, dtype=torch.float16).eval()
    else:
        model, tokenizer = load_llm(llm, device)
    monitored = Monitor.load().attach(model, tokenizer)
    prompt = _prompt(monitored, prompt_tokens)
    options = {"max_new_tokens": new_tokens, "min_new_tokens": new_tokens, "do_sample": False}

    def plain(**more: Any) -> None:
        ids = torch.tensor([monitored.encoder.prompt(prompt)] * batch, device=model.device)
        model.generate(ids, attention_mask=torch.ones_like(ids), **options, **more)

    def watched(**more: Any) -> None:
        monitored.generate([prompt] * batch, **options, **more)

    monitored.generate([prompt] * batch, max_new_tokens=2)  # Warms up.
    orders = [1 if repeat % 2 else -1 for repeat in range(repeats)]
    runs = np.array([_in_turns([plain, watched][::order])[::order] for order in orders])
    print(f"{len(monitored.encoder.prompt(prompt))} prompt tokens, batch {batch}, {model.device}")
    for name, steps in (("prefill", runs[..., :1]), ("per token", runs[..., 1:])):
        base, ratios = steps[:, 0], steps[:, 1] / steps[:, 0]
        by_run = ", ".join(f"{ratio:.3f}" for ratio in steps[:, 1].sum(1) / base.sum(1))
        print(
            f"{name}: plain {1e3 * np.median(base):.1f} ms; "
            f"monitored / plain: median {np.median(ratios):.3f}, by run {by_run}"
        )


def _prompt(monitored: Monitored, tokens: int) -> str:
    text = "".join(SENTENCE.format(1900 + i % 97, i) for i in range(tokens))
    template = len(monitored.encoder.prompt("The")) - 1
    return text[: monitored.encoder.response(text).ends[tokens - template - 1]]


@torch.no_grad()
def _in_turns(sides: list[Callable[..., None]]) -> list[list[float]]:
    """Each side's seconds per generated token. The first token includes the prefill."""
    scheduler, seconds = getcurrent(), [list[float]() for _ in sides]

    def pause(ids: torch.Tensor, scores: Any) -> torch.Tensor:
        scheduler.switch()
        return torch.zeros(len(ids), dtype=torch.bool, device=ids.device)

    calls = [greenlet(lambda side=side: side(stopping_criteria=[pause])) for side in sides]
    while not calls[0].dead:
        for call, times in zip(calls, seconds, strict=True):
            start = time.perf_counter()
            call.switch()
            if torch.cuda.is_available():
                torch.cuda.synchronize()
            times.append(time.perf_counter() - start)
    return [times[:-1] for times in seconds]


if __name__ == "__main__":
    run_command(main)
