"""The routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import httpx
from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, ConfigDict
from starlette.exceptions import HTTPException

from lemon.errors import ContextError, LemonError
from lemon.pages import rendered
from lemon.serving.config import Config
from lemon.serving.limits import Limits
from lemon.serving.protocol import Chat, Completion, Verdict
from lemon.serving.replies import refusal, whole
from lemon.serving.service import Service
from lemon.serving.upstream import Upstream

if TYPE_CHECKING:
    from lemon.monitored import Monitored


class Answer(BaseModel):
    """A chat completion also has OpenAI's fields."""

    model_config = ConfigDict(extra="allow")

    lemon: Verdict


class Row(BaseModel):
    """It may have any of the shapes that `lemon score` reads."""

    model_config = ConfigDict(extra="allow")

    prompt: str | None = None
    messages: list[dict[str, Any]] | None = None
    context: str | list[str] | None = None
    response: str | None = None


def create_app(monitored: "Monitored", config: Config) -> FastAPI:
    service = Service(monitored, config)
    upstream = Upstream(service) if config.upstream else None

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        service.engine.close()
        if upstream:
            await upstream.transport.aclose()

    # FastAPI's own pages load their scripts from another site.
    own = version("lemon-monitor")
    app = FastAPI(title="LEMON", version=own, lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.service = service
    app.add_middleware(Limits, config=config, metrics=service.metrics)
    for kind in (LemonError, HTTPException, httpx.HTTPError):
        app.add_exception_handler(kind, _explain)

    @app.post("/v1/chat/completions", **_documented(Chat if upstream else Completion))
    async def complete_a_chat(request: Request) -> Response:
        """As OpenAI's. In a stream, the chunk with the finish reason has the verdict."""
        return await (upstream or service).complete(request)

    @app.post("/v1/score", **_documented(Row))
    async def score(request: Request) -> Response:
        """Check an answer that is already written. With a guard, a prompt alone gets its risk."""
        return await service.score(request)

    @app.get("/v1/models")
    async def list_models(request: Request) -> Response:
        """Those of upstream, or else the local LLM."""
        model = {"id": config.llm, "object": "model", "created": 0, "owned_by": "lemon"}
        return (
            await upstream.models(request)
            if upstream
            else whole({"object": "list", "data": [model]})
        )

    @app.get("/health")
    async def health() -> Response:
        """Whether the LLM's thread is running. It says nothing of upstream."""
        if service.engine.thread.is_alive():
            return whole({"status": "ok"})
        return refusal(503, "The LLM's thread has ended.", "engine_stopped")

    @app.get("/metrics")
    async def metrics() -> Response:
        """Counts of requests, verdicts and tokens, for Prometheus."""
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return HTMLResponse(rendered("lemon.serving", api=app.openapi()))

    return app


def _documented(body: type[BaseModel]) -> dict[str, Any]:
    """The handlers read the body themselves, so that upstream gets the very same bytes."""
    content = {"application/json": {"schema": body.model_json_schema()}}
    request = {"requestBody": {"required": True, "content": content}}
    return {"responses": {200: {"model": Answer}}, "openapi_extra": request}


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, f"{error.detail}. /docs lists the routes.", "unknown_url")
    if isinstance(error, httpx.HTTPError):
        status = 504 if isinstance(error, httpx.TimeoutException) else 502
        return refusal(status, f"Upstream failed with {type(error).__name__}.", "upstream_failed")
    code = "context_length_exceeded" if isinstance(error, ContextError) else "invalid_request"
    return refusal(400, str(error), code)
