import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from pipeline import layout
from pipeline.settings import Settings
from pipeline.stages import extract, generate, prepare
from tests.pipeline.project import (
    ENVIRONMENT,
    configure,
    contents,
    run,
    use_records,
    write_ragtruth,
)
from tests.pipeline.servers import free_port, running, wait_for


@pytest.fixture
def cluster():
    """A head that runs no task, and two worker nodes. Gives the address, environment and nodes."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        # Without this file, the head queries cloud metadata services, even with usage stats off.
        (home / "ray_bootstrap_config.yaml").write_text("{}")
        loopback_only = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        environment = ENVIRONMENT | loopback_only | {"HOME": str(home), "RAY_TMPDIR": str(home)}
        port = free_port()

        def start(*options):
            common = ["--block", "--disable-usage-stats", "--object-store-memory=100000000"]
            ports = [
                "--min-worker-port=0",
                "--max-worker-port=0",
                "--dashboard-agent-listen-port=0",
            ]
            command = ["ray", "start", "--node-ip-address=127.0.0.1", *common, *ports, *options]
            node = stack.enter_context(
                running(command, env=environment, cwd=home, stdout=subprocess.PIPE)
            )
            next(line for line in node.stdout if "Ray runtime started" in line)
            stack.callback(kill, node)
            return node

        start("--head", f"--port={port}", "--num-cpus=0", "--include-dashboard=false")
        nodes = [start(f"--address=127.0.0.1:{port}", "--num-cpus=1") for _ in range(2)]
        yield f"127.0.0.1:{port}", environment, nodes


def kill(node):
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(node.pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def busy(node):
    children = psutil.Process(node.pid).children(recursive=True)
    return any(child.cmdline()[:1] == ["ray::_run"] for child in children)


@pytest.mark.slow
def test_workers_write_the_in_process_store_even_if_one_is_killed(here, cluster):
    address, environment, nodes = cluster
    write_ragtruth(here / "corpus", sources=1200)
    use_records(here)
    for dataset in ("ragtruth", "records"):
        prepare.run(Settings.load(), dataset)
        generate.run(Settings.load(), dataset, "two")
    extract.run(Settings.load(), "ragtruth", "two")
    store, responses = contents(layout.graphs("ragtruth", "two")), contents("data/responses")
    configure(here, compute={"ray_address": address})
    stage = ["python", "-m", "pipeline"]

    run(here, *stage, "generate", "records", "two", environment=environment)
    assert contents("data/responses") == responses
    run(here, *stage, "extract", "ragtruth", "two", environment=environment)
    assert contents(layout.graphs("ragtruth", "two")) == store

    with running([*stage, "extract", "ragtruth", "two"], env=environment) as extraction:
        wait_for(lambda: any(layout.WORK.rglob("*.done")) and all(map(busy, nodes)), 120)
        kill(nodes[0])
        assert extraction.wait(600) == 0
    assert contents(layout.graphs("ragtruth", "two")) == store
