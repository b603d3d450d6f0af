"""Read any transformers LLM's attention to score tokens for hallucination, and prompts for risk."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lemon.errors import ContextError, DeclinedError, DownloadError, LemonError, UnsupportedError
from lemon.extras import require
from lemon.files.row import Row
from lemon.files.rows import read_rows
from lemon.llm.conversation import Conversation
from lemon.report import Claim, Injection, Report, Span

if TYPE_CHECKING:
    from lemon.monitor import Monitor
    from lemon.monitored import Monitored
    from pipeline.local.evaluation import evaluate as evaluate
    from pipeline.local.tuning import tune as tune

__all__ = [
    "Claim",
    "ContextError",
    "Conversation",
    "DeclinedError",
    "DownloadError",
    "Injection",
    "LemonError",
    "Monitor",
    "Monitored",
    "Report",
    "Row",
    "Span",
    "UnsupportedError",
    "read_rows",
]


def __getattr__(name: str) -> Any:
    # These two need torch, which takes seconds to import and which `lemon --help` does not need.
    if name in ("Monitor", "Monitored"):
        return getattr(import_module(f"lemon.{name.lower()}"), name)
    if module := {"evaluate": "evaluation", "tune": "tuning"}.get(name):
        require("tune", f"`lemon.{name}`")
        return getattr(import_module(f"pipeline.local.{module}"), name)
    raise AttributeError(f"module 'lemon' has no attribute {name!r}")
