"""Run jobs that need an LLM, in this process or on Ray workers, through the same functions."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from lemon.errors import LemonError
from pipeline.catalog import LLM, LLMSpec
from pipeline.settings import Compute

Key = TypeVar("Key")
Result = TypeVar("Result")

LOST_WORKER_RETRIES = 5


class Workers:
    """A job is `function(llm, *arguments)`. Each process loads the LLM for its first job."""

    def __init__(self, spec: LLMSpec, compute: Compute) -> None:
        self.spec, self.compute = spec, compute

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        return next(self.map(function, {0: arguments}))[1]

    def map(
        self, function: Callable[..., Result], jobs: Mapping[Key, tuple]
    ) -> Iterator[tuple[Key, Result]]:
        """Each job's key and result, as it finishes. A job may run twice if a worker is lost."""
        common = (self.spec, self.compute.device, function)
        if not (self.compute.ray_address and jobs):
            yield from ((key, _run(*common, *arguments)) for key, arguments in jobs.items())
            return
        ray, task = self._connect()
        pending = {task.remote(*common, *arguments): key for key, arguments in jobs.items()}
        while pending:
            [finished], _ = ray.wait(list(pending))
            try:
                yield pending.pop(finished), ray.get(finished)
            except ray.exceptions.RayTaskError as error:
                raise error.cause from error

    def _connect(self) -> tuple[Any, Any]:
        address, cpus = self.compute.ray_address, self.compute.ray_cpus_per_llm
        import ray

        if not ray.is_initialized():
            ray.init(address=address)
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        on_gpu = self.compute.device != "cpu" and any("GPU" in node for node in nodes)
        gpus = self.compute.gpus_per_llm if on_gpu else 0
        if not any(node.get("CPU", 0) >= cpus and node.get("GPU", 0) >= gpus for node in nodes):
            raise LemonError(
                f"No node of the Ray cluster at {address} has {cpus} CPUs and {gpus} GPUs."
            )
        # Tasks, unlike actors, move to a live worker. max_calls=0 keeps a GPU worker and its LLM.
        options = {"num_cpus": cpus, "num_gpus": gpus, "max_retries": LOST_WORKER_RETRIES}
        return ray, ray.remote(max_calls=0, **options)(_run)


def _run(spec: LLMSpec, device: str, function: Callable[..., Result], *arguments: Any) -> Result:
    return function(_loaded(spec, device), *arguments)


@lru_cache(maxsize=1)
def _loaded(spec: LLMSpec, device: str) -> LLM:
    return spec.load(device)
