"""Counts for Prometheus. None holds any text of a request."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from lemon.serving.engine import Engine
from lemon.serving.jobs import Job
from lemon.serving.writing import Writing

SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300)


class Metrics:
    def __init__(self, engine: Engine) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "lemon_requests", "Requests", ["route", "status"], registry=registry
        )
        self.seconds = Histogram(
            "lemon_request_seconds", "Whole requests", ["route"], registry=registry, buckets=SECONDS
        )
        self.verdicts = Counter("lemon_verdicts", "Answers", ["status"], registry=registry)
        self.tokens = Counter("lemon_tokens", "The local LLM's", ["kind"], registry=registry)
        jobs = Gauge("lemon_jobs", "Requests that need the LLM", ["state"], registry=registry)
        jobs.labels("running").set_function(lambda: len(engine.running))
        jobs.labels("waiting").set_function(lambda: len(engine.waiting) + len(engine.arrived))

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self.requests.labels(route, status).inc()
        self.seconds.labels(route).observe(seconds)

    def count_verdict(self, status: str) -> None:
        self.verdicts.labels(status).inc()

    def count_tokens(self, job: Job) -> None:
        self.tokens.labels("prompt").inc(len(job.prompt))
        self.tokens.labels("cached").inc(job.cached)
        self.tokens.labels("generated").inc(job.written if isinstance(job, Writing) else 0)
