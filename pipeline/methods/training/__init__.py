"""Train a network with Lightning."""

import os

CODE = (
    *("pipeline/methods", "pipeline/corpus", "pipeline/objectives"),
    *("lemon/nn", "lemon/attention", "lemon/signature", "lemon/claims", "lemon/guarding"),
)
"""An edit to any of these makes a checkpoint useless."""


def is_first_process() -> bool:
    """For several devices, Lightning runs the command again in further processes."""
    return os.environ.get("LOCAL_RANK", "0") == "0"
