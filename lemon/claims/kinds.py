"""The two ways in which a claim can be wrong."""

from typing import Literal, get_args

Kind = Literal["contradiction", "addition"]
"""The prompt says otherwise, or it does not say."""
KINDS: tuple[Kind, ...] = get_args(Kind)
