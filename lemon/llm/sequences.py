"""Work on several lists of token ids at once."""

from collections.abc import Sequence
from itertools import takewhile

import torch
from jaxtyping import Int
from torch import Tensor


def common_prefix(sequences: Sequence[list[int]]) -> list[int]:
    columns = zip(*sequences, strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]


def left_pad(
    prompts: Sequence[list[int]], pad: int, device: torch.device
) -> tuple[Int[Tensor, "batch position"], Int[Tensor, "batch position"]]:
    """The ids and their attention mask."""
    width = max(map(len, prompts))
    ids = [[pad] * (width - len(prompt)) + prompt for prompt in prompts]
    mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]
    return torch.tensor(ids, device=device), torch.tensor(mask, device=device)
