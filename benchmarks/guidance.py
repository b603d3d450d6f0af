"""What guided generation does to the values that an LLM states on `records`, and its cost."""

import time

import numpy as np
import torch

from lemon import Monitor
from lemon.cli.terminal import run_command
from lemon.llm.loading import load_llm
from pipeline.datasets.records import Records


def main(
    llm: str = "HuggingFaceTB/SmolLM2-135M-Instruct",
    monitor: list[str] | None = None,
    prompts: int = 60,
    candidates: int = 4,
    lookahead: int = 4,
) -> None:
    """Answer test prompts plainly and under each --monitor in turn. Values are rule-labelled."""
    model, tokenizer = load_llm(llm)
    guides = {
        name: Monitor.load(name).attach(model, tokenizer) for name in monitor or ["hallucination"]
    }
    encoder, records = next(iter(guides.values())).encoder, Records()
    options = {"max_new_tokens": 24, "do_sample": True, "temperature": 0.7}
    examples = [e for e in records.examples(0) if e.split == "test" and e.task == "describe"]

    def plain(prompt: str) -> str:
        ids = torch.tensor([encoder.prompt(prompt)], device=model.device)
        output = model.generate(ids, attention_mask=torch.ones_like(ids), **options)
        return encoder.decode(output[0, ids.shape[1] :].tolist())

    counts: dict[str, list[tuple]] = {name: [] for name in ("plain", *guides)}
    for seed, example in enumerate(examples[::2][:prompts]):  # One prompt of each passage.
        prompt = example.prompt if tokenizer.chat_template else example.base_prompt
        for name, rows in counts.items():
            torch.manual_seed(seed)
            start = time.perf_counter()
            if name in guides:
                guide = {"candidates": candidates, "lookahead": lookahead}
                text = guides[name].generate(prompt, **guide, **options).text
            else:
                text = plain(prompt)
            seconds, (wrong, checked, *_) = (
                time.perf_counter() - start,
                records.verdict(example, text.partition("\n")[0]),
            )
            rows.append((len(wrong), len(checked) - len(wrong), not checked, len(text), seconds))

    base = np.array(counts["plain"])
    resamples = np.random.default_rng(0).integers(len(base), size=(2000, len(base)))
    for name, rows in counts.items():
        wrong, right, silent, characters, seconds = np.sum(rows, axis=0)
        low, high = np.percentile((np.array(rows) - base)[resamples, 0].sum(1), [2.5, 97.5])
        print(
            f"{name}: {wrong:.0f} wrong (change {low:+.0f} to {high:+.0f}), {right:.0f} right, "
            f"{silent:.0f} answers with none, {characters / len(rows):.0f} characters an answer, "
            f"{seconds / base[:, 4].sum():.2f}× the time"
        )


if __name__ == "__main__":
    run_command(main)
