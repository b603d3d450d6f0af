"""How the shipped monitor's own time per token grows over a long response.

Random queries and keys of SmolLM2-360M's shape stand in for the LLM, whose own time would hide it.
"""

import time

import numpy as np
import torch

from lemon import Monitor
from lemon.attention.builder import NodeBuilder
from lemon.attention.features import CELL_FEATURES
from lemon.attention.rows import AttentionCall, attention_rows
from lemon.cli.terminal import run_command
from lemon.nn.cache import Cache
from lemon.scorer import Scorer
from lemon.signature.statistics import STATISTICS

LAYERS, HEADS, KEY_HEADS, DIM, VOCABULARY = 32, 15, 5, 64, 49152


@torch.inference_mode()
def main(prompt_tokens: int = 128, new_tokens: int = 2000) -> None:
    signature = torch.rand(LAYERS, HEADS, len(CELL_FEATURES), len(STATISTICS)) + 0.1
    scorer, cache, seconds = Scorer(Monitor.load(), LAYERS, lambda: signature), Cache(), []
    layers, length = len(scorer.layers), prompt_tokens + new_tokens
    keys, ids = torch.randn(layers, 1, KEY_HEADS, length, DIM), torch.randint(500, (1, length))
    query, logits = 3 * torch.randn(1, HEADS, 1, DIM), torch.randn(1, 1, VOCABULARY)
    for seen in range(prompt_tokens, length):
        calls = [AttentionCall(query, key[:, :, :seen], None, None, None) for key in keys]
        start = time.perf_counter()
        builder = NodeBuilder(
            ids[:, : seen + 1], ids.new_zeros(1), prompt_tokens, 1, scorer.reads_edges
        )
        summary = builder.summarise(attention_rows(calls, seen, ids.device))
        scorer.scores(builder.build([summary], logits), cache)
        seconds.append(time.perf_counter() - start)
    for steps in np.array_split(np.arange(new_tokens), 4):
        print(
            f"tokens {steps[0] + 1}-{steps[-1] + 1}: {1e3 * np.take(seconds, steps).mean():.2f} ms"
        )


if __name__ == "__main__":
    run_command(main)
