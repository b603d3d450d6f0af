"""Each network on one long response from an LLM of 40 layers and 40 heads, with every layer read.

Random queries and keys stand in for the LLM, whose own time and memory would hide the monitor's.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import torch

from benchmarks.measure import peak_memory, timed
from lemon import Monitor
from lemon.attention.builder import BLOCK, NodeBuilder
from lemon.attention.features import HEAD_FEATURES, STATISTICS
from lemon.attention.graph import Graph
from lemon.attention.rows import AttentionCall
from lemon.cli.terminal import run_command
from lemon.nn.config import NetworkConfig
from lemon.scorer import Scorer
from lemon.trained import build_network
from pipeline.methods import METHODS

LAYERS, HEADS, DIM, PROMPT, VOCABULARY = 40, 40, 128, 500, 32_000


def main(short: int = 200, long: int = 2000) -> None:
    """Time building the graph and scoring it at both lengths, each in a new process."""
    results = []
    for tokens in (short, long):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            results.append(fresh.submit(_measure, tokens).result())
    for name, (seconds, peak) in results[1].items():
        base = results[0][name][0]
        growth = f"{base:.2f} s, then {seconds:.2f} s ({seconds / base:.0f}×)"
        print(f"{name}: {growth}, peak {peak / 1e9:.1f} GB")


@torch.no_grad()
def _measure(tokens: int) -> dict[str, tuple[float, int]]:
    graphs, signature = [], torch.rand(LAYERS, HEADS, len(HEAD_FEATURES), len(STATISTICS)) + 0.1
    jobs = {"graph": lambda: graphs.append(_graph(tokens))}
    for method in ("lemon-signature", "lemon", "lemon-per-head"):
        monitor = Monitor(build_network(METHODS[method].shape(NetworkConfig())))
        scorer = Scorer(monitor, LAYERS, lambda: signature)
        jobs[method] = lambda scorer=scorer: scorer.scores(graphs[0])
    results, seconds = {}, []
    for name, job in jobs.items():
        peak = peak_memory(lambda job=job: seconds.append(timed(job)))
        results[name] = seconds[-1], peak
    return results


def _graph(tokens: int) -> Graph:
    ids, blocks = torch.randint(500, (1, PROMPT + tokens)), []
    queries, keys = (
        3 * torch.randn(1, HEADS, BLOCK, DIM),
        torch.randn(1, HEADS, PROMPT + tokens, DIM),
    )
    logits = torch.randn(1, BLOCK, VOCABULARY)
    for start in range(0, tokens, BLOCK):
        count = min(BLOCK, tokens - start)
        end = PROMPT + start + count
        builder = NodeBuilder(ids[:, :end], ids.new_zeros(1), PROMPT, count)
        call = AttentionCall(queries[:, :, :count], keys[:, :, : end - 1], None, None, None)
        blocks.append(builder.build(builder.read([call] * LAYERS), logits[:, :count]))
    return Graph.join(blocks)


if __name__ == "__main__":
    run_command(main)
