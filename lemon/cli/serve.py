"""`lemon serve`."""

import os
import socket
import sys
from enum import StrEnum
from typing import Annotated
from urllib.parse import urlsplit

from typer import Option

from lemon.cli import options
from lemon.errors import LemonError
from lemon.extras import require
from lemon.serving.config import Config


class OnAlarm(StrEnum):
    annotate = "annotate"
    stop = "stop"


def serve(
    llm: options.LLM,
    upstream: Annotated[
        str | None, Option(help="The base URL of a server that answers, with its /v1.")
    ] = None,
    on_alarm: Annotated[
        OnAlarm, Option(help="`stop` holds each sentence back, and ends at a flagged one.")
    ] = OnAlarm.annotate,
    guard: Annotated[str | None, Option(help="A jailbreak monitor, for each `risk`.")] = None,
    host: Annotated[str, Option(help="Any but loopback needs LEMON_API_KEY.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8080,
    max_requests: Annotated[
        int, Option(min=1, help="Running and waiting. Any more get status 429.")
    ] = Config.max_requests,
    max_new_tokens: Annotated[
        int, Option(min=1, help="For a request that sets no limit.")
    ] = Config.max_new_tokens,
    cache_gb: Annotated[
        float, Option(min=0.001, help="Memory for keys and values.")
    ] = Config.cache_gb,
    monitor: options.MonitorName = None,
    device: options.Device = "auto",
    dtype: options.Dtype = None,
) -> None:
    """Serve OpenAI's chat API, with a verdict on every answer."""
    require("serve", "`lemon serve`")
    import uvicorn

    from lemon.serving.app import create_app
    from lemon.serving.limits import is_loopback

    keys = [os.environ.get(f"LEMON_{name}_KEY") or None for name in ("API", "UPSTREAM")]
    if not (keys[0] or is_loopback(host)):
        raise LemonError(f"Others could reach {host}. Set LEMON_API_KEY to the key that they need.")
    if upstream:
        _check_url(upstream)
    holds = on_alarm == OnAlarm.stop
    config = Config(llm, upstream, holds, max_requests, max_new_tokens, cache_gb, *keys)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family) as listener:  # Before the LLM loads.
        # Connections inherit this. Without it, a small chunk can wait 40 ms for the one before.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        loaded = options.load_monitor(monitor), options.load_monitor(guard) if guard else None
        app = create_app(options.attach(loaded[0], llm, device, dtype, loaded[1]), config)
        address = f"[{host}]" if ":" in host else host
        print(f"Serving at http://{address}:{listener.getsockname()[1]}/v1", file=sys.stderr)
        settings = uvicorn.Config(app, log_level="warning", access_log=False)
        uvicorn.Server(settings).run([listener])


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_plain = parts.hostname and parts.port != 0 and not (parts.query or parts.username)
    except ValueError:
        is_plain = False
    if not (is_plain and parts.scheme in ("http", "https")):
        raise LemonError(
            "--upstream takes a base URL such as http://localhost:8000/v1, with no query and no "
            "password. Give upstream's key as LEMON_UPSTREAM_KEY."
        )
