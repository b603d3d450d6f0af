"""How long `lemon tune` takes and what it gains, on a task that the shipped monitor has not seen.

The rows are RAGTruth's descriptions of data, from its training split. People labelled them.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import MEDIUM, timed
from lemon.cli.terminal import run_command
from pipeline.datasets.ragtruth import RagTruth
from pipeline.examples.rows import draw


def main(
    folder: Path = Path("data/downloads/ragtruth"), llm: str = MEDIUM, rows: list[int] | None = None
) -> None:
    """Run the command on each number of --rows. Smaller sets lie in larger ones."""
    examples = RagTruth(path=folder).examples(0)
    own = [x for x in examples if x.task == "Data2txt" and x.split != "test"]
    own.sort(key=lambda example: draw("benchmark", example.source))
    lines = [
        {"prompt": x.prompt, "response": x.response, "spans": [s[:2] for s in x.truth["wrong"]]}
        for x in own
    ]
    for count in rows or [20, 50, 100, 200, 400]:
        with TemporaryDirectory() as work:
            (file := Path(work, "rows.json")).write_text(json.dumps(lines[:count]))
            options = ["--llm", llm, "--out", f"{work}/tuned"]
            command = [sys.executable, "-m", "lemon", "tune", str(file), *options]
            seconds = timed(subprocess.check_call, command)
        print(f"{len(lines[:count])} rows took {seconds:.0f} s.\n", flush=True)


if __name__ == "__main__":
    run_command(main)
