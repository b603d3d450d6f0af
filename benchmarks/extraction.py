"""Extraction beside the usual way: one eager pass with `output_attentions` per response.

Both sides build the same graphs, which is checked. The usual way also gets our summaries of the
rows, so the ratio is that of getting the rows alone.
"""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby
from pathlib import Path

import psutil
import torch
from transformers import PreTrainedModel

from lemon.attention.builder import NodeBuilder
from lemon.attention.graph import Graph
from lemon.attention.replay import Exchange, replay
from lemon.cli.terminal import run_command
from lemon.llm import load_llm
from lemon.text import Encoder
from pipeline.datasets import ragtruth
from pipeline.examples import draw

LLM = "HuggingFaceTB/SmolLM2-135M-Instruct"


def tapped(model: PreTrainedModel, exchanges: list[Exchange]) -> list[Graph]:
    model.set_attn_implementation("sdpa")
    return list(replay(model, exchanges))


@torch.no_grad()
def usual(model: PreTrainedModel, exchanges: list[Exchange]) -> list[Graph]:
    model.set_attn_implementation("eager")
    graphs = []
    for prompt, response in exchanges:
        ids, rows = torch.tensor([prompt + response], device=model.device), len(response)
        output = model(ids[:, :-1], output_attentions=True, use_cache=False)
        builder = NodeBuilder(ids, ids.new_zeros(1), len(prompt), rows)
        layers = [builder.summarise(x[:, None, :, -rows:].float()) for x in output.attentions]
        graphs.append(builder.build(layers, output.logits[:, -rows:]))
    return graphs


def main(
    folder: Path = Path("data/downloads/ragtruth"),
    llm: str = LLM,
    sources: int = 12,
    memory_tokens: int = 4096,
) -> None:
    """Time a random draw of sources, then measure memory on the CPU (the usual way needs 20 GB)."""
    model, tokenizer = load_llm(llm, dtype="float32")
    encoder, seconds = Encoder(tokenizer), dict[str, dict[str, float]]()
    examples = sorted(ragtruth.load(folder, 0), key=lambda e: draw("benchmark", e.source))
    tapped(model, [Exchange([1] * 500, [2] * 100)])
    for index, (_, group) in zip(
        range(sources), groupby(examples, lambda e: e.source), strict=False
    ):
        members = list(group)
        exchanges = [
            Exchange(encoder.prompt(e.prompt), encoder.response(e.response).ids) for e in members
        ]
        graphs = []
        for side in (tapped, usual)[:: 1 if index % 2 else -1]:
            start = time.perf_counter()
            graphs.append(Graph.join(side(model, exchanges)).cells.cpu())
            for name in (f"{members[0].task}, {len(members)} to a prompt", "all"):
                total = seconds.setdefault(name, {"tapped": 0.0, "usual": 0.0})
                total[side.__name__] += time.perf_counter() - start
        torch.testing.assert_close(*graphs, atol=5e-3, rtol=0)
    for name, total in sorted(seconds.items()):
        ratio = total["usual"] / total["tapped"]
        print(f"{name}: usual {total['usual']:.1f} s, tapped {total['tapped']:.1f} s, {ratio:.2f}×")

    for side in (tapped, usual) if memory_tokens else ():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            extra = fresh.submit(_extra_memory, side.__name__, llm, memory_tokens).result()
        print(f"{side.__name__}: {extra / 1e6:,.0f} MB above the weights at {memory_tokens} tokens")


def _extra_memory(side: str, llm: str, tokens: int) -> int:
    model, _ = load_llm(llm, "cpu")
    function, ids = globals()[side], torch.randint(100, 1000, (tokens,)).tolist()
    function(model, [Exchange(ids[:4], ids[:2])])  # Pages the weights in.
    before = psutil.Process().memory_info().rss
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak of loading.
    function(model, [Exchange(ids[:-256], ids[-256:])])
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0]) - before


if __name__ == "__main__":
    run_command(main)
