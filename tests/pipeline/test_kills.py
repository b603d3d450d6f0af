import os
import random
import signal
import subprocess
import time

import pytest

from tests.pipeline.project import (
    ENVIRONMENT,
    configure,
    contents,
    make,
    run,
    stages_run,
    use_records,
    write_ragtruth,
)

# Those that resume get most of the twenty kills.
STAGES = [
    *["generate@records-two"] * 4,
    *["extract@ragtruth-two"] * 5,
    *["train@ragtruth-one-lemon"] * 5,
    *("prepare@ragtruth", "align@ragtruth-two", "enrol@ragtruth-two"),
    *("fit-baselines@ragtruth-one", "evaluate@ragtruth-one", "report@ragtruth"),
]
PARTIAL = {"generate": "*.parquet", "extract": "*.done", "train": "checkpoint.safetensors"}


def command(stage):
    return ["dvc", "repro", "-fs", stage if "report" in stage else f"stages/dvc.yaml:{stage}"]


def start(folder, stage):
    """Returns once the stage runs and, if it resumes, has saved its first piece of work."""
    process = subprocess.Popen(
        command(stage), cwd=folder, env=ENVIRONMENT, start_new_session=True, stdout=subprocess.PIPE
    )
    while not process.stdout.readline().startswith(b">"):
        assert process.poll() is None
    pattern = PARTIAL.get(stage.partition("@")[0])
    while pattern and not any((folder / "data/work").rglob(pattern)):
        assert process.poll() is None
        time.sleep(0.01)
    return process


def artifacts(folder):
    return {name: data for name, data in contents(folder / "data").items() if "weights" not in name}


@pytest.mark.slow
def test_twenty_kills_each_end_in_the_artifacts_of_an_unbroken_run(tmp_path):
    folder, rng = make(tmp_path), random.Random(0)
    write_ragtruth(folder / "corpus", sources=100, tail=20)
    use_records(folder, sources=60)
    configure(folder, datasets=["ragtruth", "records"])
    run(folder, "dvc", "repro", "report@ragtruth", "stages/dvc.yaml:generate@records-two")
    unbroken, seconds, resumed = artifacts(folder), {}, 0

    for stage in STAGES:
        if stage not in seconds:
            with start(folder, stage) as process:
                began = time.monotonic()
                process.communicate()
            seconds[stage] = time.monotonic() - began
        with start(folder, stage) as process:
            time.sleep(rng.uniform(0, 0.8) * seconds[stage])
            os.killpg(process.pid, signal.SIGKILL)
        resumed += any(path.is_file() for path in (folder / "data/work").rglob("*"))
        run(folder, *command(stage))  # Forced, or DVC would restore the output from its cache.
        assert artifacts(folder) == unbroken, stage
    assert resumed >= 5
    assert stages_run(run(folder, "dvc", "repro", "report@ragtruth")) == []
