"""What a request hears of the work on it. A `Claim` and a guard's `Verdict` are events too."""

import logging
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

from lemon.errors import LemonError
from lemon.guarding.verdict import Verdict
from lemon.report import Claim

Json = dict[str, Any]


class Delta(NamedTuple):
    """One chunk of a streamed chat completion."""

    chunk: Json


class End(NamedTuple):
    """No more chunks come. An `error` is a whole body in OpenAI's shape."""

    error: Json | None = None


class Checked(NamedTuple):
    score: float
    claims: list[Claim]


class Failed(NamedTuple):
    reason: str


Event = Delta | End | Verdict | Claim | Checked | Failed
Emit = Callable[[Event], None]


def reason_of(error: Exception) -> str:
    """What to tell the client. An unforeseen error is logged without its text, which may quote."""
    if isinstance(error, LemonError):
        return str(error)
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("lemon").error("%s\n%s", type(error).__name__, frames)
    return f"The server failed with {type(error).__name__}."
