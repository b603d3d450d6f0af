"""A project made by `lemon init`, with three tiny LLMs and made-up data in RAGTruth's schema."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import polars as pl
import yaml

from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.orchestration.project import create
from pipeline.stages import align, check, collect, extract, generate, prepare
from tests import tiny

LLMS = {"one": "gpt2", "two": "llama", "three.b": "gpt_neox"}
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}
BASELINES = [
    *("prob", "position", "text-only", "lookback", "lookback-align"),
    *("hidden-state", "lookback-supervised", "attn-sys"),
]
CONTEXT = {
    "leave_out": "llm",
    "judge": "rule-labelled",
    "dataset": "mine",
    "nodes": "response",
    "monitor": "lemon",
    "pool": "a b",
    "data": "00123456",
    "commit": "1234e67",
}
WORDS = tiny.TEXT.replace(".", "").replace("?", "").split()


def write_ragtruth(folder, sources=40, tail=1):
    """Responses copy their prompt, and every second one adds digits that are not in it."""
    rng, infos, responses = random.Random(0), [], []
    for source in range(sources):
        words = rng.choices(WORDS, k=20)
        task = ["QA", "Summary"][source % 2]
        infos.append({"source_id": str(source), "task_type": task, "prompt": " ".join(words)})
        for model in "ab":
            head, wrong = " ".join(words[: rng.randint(2, 6)]), " 0789" * (model == "b")
            span = {
                "start": len(head),
                "end": len(head + wrong),
                "text": wrong,
                "implicit_true": False,
            }
            responses.append(
                {
                    "source_id": str(source),
                    "model": model,
                    "split": "test" if source < 8 else "train",
                    "response": f"{head}{wrong} {' '.join(words[6:9] * tail)}",
                    "labels": [span] if wrong else [],
                }
            )
    folder.mkdir(parents=True, exist_ok=True)
    write_jsonl(folder / "source_info.jsonl", infos)
    write_jsonl(folder / "response.jsonl", responses)
    return folder


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def make(folder):
    create(folder)
    return add_tiny_llms(folder)


def add_tiny_llms(folder):
    for seed, (name, architecture) in enumerate(LLMS.items()):
        tiny.save(folder / "weights" / name, architecture, seed, num_hidden_layers=2 + seed)
        (folder / "stages/llms" / f"{name}.yaml").write_text(
            f"model: weights/{name}\nbillions: 0.001\n"
        )
    write_ragtruth(folder / "corpus")
    params = yaml.safe_load((folder / "params.yaml").read_text())
    configure(
        folder,
        holdout="one",
        pool=["one", "two"],
        datasets=["ragtruth"],
        release=[],
        monitors=["lemon"],
        baselines=BASELINES,
        labelled=[8],
        resamples=100,
        data={"ragtruth": {"kind": "ragtruth", "path": "corpus", "sample": {}}},
        training=params["training"] | {"max_epochs": 5, "heads": 2, "learning_rate": 0.01},
    )
    return folder


def configure(folder, **changes):
    params = yaml.safe_load((folder / "params.yaml").read_text())
    (folder / "params.yaml").write_text(yaml.safe_dump(params | changes))


def append(file, text):
    file.write_text(file.read_text() + text)


def run(folder, *command, fails=False, environment=ENVIRONMENT):
    """A command's output."""
    result = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert (result.returncode != 0) == fails, result.stdout
    return result.stdout


def label_pool(*datasets):
    """Run the stages from `check` to `collect` in the working directory, without DVC."""
    check.run(settings := Settings.load())
    for dataset in datasets:
        prepare.run(settings, dataset)
        for llm in settings.pool:
            for stage in (generate, extract, align):
                stage.run(settings, dataset, llm)
    for dataset in datasets:
        collect.run(settings, dataset)
    return settings


def flip_labels(llm, *splits):
    path = layout.labels("ragtruth", llm)
    flipped = pl.when(pl.col("split").is_in(splits)).then(1 - pl.col("labels")).otherwise("labels")
    pl.read_parquet(path).with_columns(labels=flipped).write_parquet(path)


def stages_run(output):
    lines = (line for line in output.splitlines() if line.startswith("> python -m pipeline "))
    return [line.removeprefix("> python -m pipeline ") for line in lines]


def contents(folder):
    files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    assert files
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def use_records(folder, sources=10):
    """Add the dataset that LLMs answer themselves. Random weights state nothing to label."""
    sample = {"sources": {"train": {"question": sources}}, "max_new_tokens": 12, "batch_size": 4}
    records = {"kind": "records", "sample": sample}
    data = yaml.safe_load((folder / "params.yaml").read_text())["data"]
    configure(folder, data=data | {"records": records})


def with_context(cells, **changes):
    """Made-up cells with the columns that say where they came from."""
    return cells.with_columns(**{key: pl.lit(x, str) for key, x in (CONTEXT | changes).items()})
