"""How long `lemon tune` takes and what it gains, on data that the shipped monitor has not seen.

The rows are the LLM's own answers to the training prompts of `records`, and are rule-labelled.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import batched, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import MEDIUM, timed
from lemon.cli.terminal import run_command
from pipeline.config.catalog import LLMSpec
from pipeline.datasets.records import Records
from pipeline.examples.sampling import Sample
from pipeline.inference.answering import answer

SAMPLE = Sample(max_new_tokens=24, single_line=True, batch_size=32)


def main(llm: str = MEDIUM, rows: list[int] | None = None) -> None:
    """Run the command on each number of --rows. Smaller sets lie in larger ones."""
    counts = rows or [20, 50, 100, 200, 400]
    labelled = list(islice(_labelled(llm), max(counts)))
    for count in counts:
        with TemporaryDirectory() as work:
            (file := Path(work, "rows.json")).write_text(json.dumps(labelled[:count]))
            options = ["--llm", llm, "--out", f"{work}/tuned"]
            command = [sys.executable, "-m", "lemon", "tune", str(file), *options]
            seconds = timed(subprocess.check_call, command)
        print(f"{len(labelled[:count])} rows took {seconds:.0f} s.\n", flush=True)


def _labelled(name: str) -> Iterator[dict]:
    """An answer that states no value has no label, and is left out."""
    llm, records = LLMSpec(model=name).load("auto"), Records()
    examples = (example for example in records.examples(0) if example.split == "train")
    for batch in batched(examples, SAMPLE.batch_size, strict=False):
        for example, response in zip(batch, answer(llm, [*batch], SAMPLE, 0), strict=True):
            if (verdict := records.verdict(example, response.text)).checked:
                row = {"prompt": response.prompt, "response": response.text}
                yield row | {"spans": verdict.wrong, "source": example.source}


if __name__ == "__main__":
    run_command(main)
