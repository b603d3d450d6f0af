"""Run jobs that need an LLM, in this process or on Ray workers, through the same functions."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pipeline.config.catalog import LLM, LLMSpec
from pipeline.config.settings import Compute


class Worker:
    """Loads its LLM for its first job, which is `function(llm, *arguments)`."""

    def __init__(self, device: str) -> None:
        self.device = device
        self.llm: LLM | None = None

    def run[Result](
        self, spec: LLMSpec, function: Callable[..., Result], *arguments: Any
    ) -> Result:
        self.llm = self.llm or spec.load(self.device)
        return function(self.llm, *arguments)


class Workers:
    """The first worker settles the LLM's commit and precision, and the others load the same."""

    def __init__(self, spec: LLMSpec, compute: Compute) -> None:
        self.local, self.cluster, self.spec = Worker(compute.device), None, spec
        if compute.ray_address:
            from pipeline.inference.cluster import Cluster

            self.cluster = Cluster(Worker, (compute.device,), compute)
        self.spec = self.call(spec.as_loaded)

    def call[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        [(_, result)] = self.map(function, {0: arguments})
        return result

    def map[Key, Result](
        self, function: Callable[..., Result], jobs: Mapping[Key, tuple]
    ) -> Iterator[tuple[Key, Result]]:
        """Each job's key and result, as it finishes. A job may run twice if a worker is lost."""
        if self.cluster:
            return self.cluster.map({key: (self.spec, function, *job) for key, job in jobs.items()})
        return ((key, self.local.run(self.spec, function, *job)) for key, job in jobs.items())
