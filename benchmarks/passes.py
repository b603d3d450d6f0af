"""Ways to run rows through an LLM: LEMON's, and the usual ones, which score nothing."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from benchmarks.measure import prompt_of, text_of, timed
from lemon import Monitored
from lemon.llm.encoder import Encoder

Rows = list[tuple[str, str]]
ONE_PASS = """
import sys, torch, transformers as t
model = t.AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype="float32")
torch.no_grad()(model)(**t.AutoTokenizer.from_pretrained(sys.argv[1])("Hi", return_tensors="pt"))
"""


def rows_of(encoder: Encoder, prompt: int, response: int, count: int) -> Rows:
    """With those numbers of tokens. They share the template and one word."""
    return [(prompt_of(encoder, prompt, i), text_of(encoder, response, i)) for i in range(count)]


def score(monitored: Monitored, rows: Rows) -> None:
    monitored.score([prompt for prompt, _ in rows], [response for _, response in rows])


@torch.no_grad()
def forward(monitored: Monitored, kernel: str, rows: Rows) -> None:
    """One pass for each row. An eager one returns its attention."""
    model, encoder = monitored.model, monitored.encoder
    model.set_attn_implementation(kernel)
    for prompt, response in rows:
        answer = encoder.response(response).ids
        ids = torch.tensor([encoder.prompt(prompt) + answer[:-1]], device=model.device)
        model(ids, logits_to_keep=len(answer), use_cache=False, output_attentions=kernel == "eager")
    model.set_attn_implementation("sdpa")


def start_seconds(llm: str) -> float:
    """Those of a new process that loads the LLM and makes one short pass."""
    return timed(_python, "-c", ONE_PASS, llm)


def command_seconds(llm: str, rows: Rows) -> float:
    """Those of `lemon score`, with its default options."""
    with TemporaryDirectory() as folder:
        lines = (json.dumps({"prompt": prompt, "response": text}) for prompt, text in rows)
        (file := Path(folder, "rows.jsonl")).write_text("\n".join(lines))
        return timed(_python, "-m", "lemon", "score", "--llm", llm, str(file))


def _python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
