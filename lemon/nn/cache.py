"""What a network remembers of the tokens it has scored."""

from torch import Tensor, nn


class Cache:
    """State per module, so that one `forward` serves a whole response or its next tokens.

    Every tensor has the batch on axis 0 and the tokens on axis 1.
    """

    def __init__(self) -> None:
        self.length = 0
        """Tokens before the current call. The network advances it."""
        self.state: dict[nn.Module, Tensor] = {}

    def extend(self, owner: nn.Module, new: Tensor) -> Tensor:
        """Append to `owner`'s history and return all of it. Storage doubles when it is full."""
        if not self.length:
            self.state[owner] = new
            return new
        history, end = self.state[owner], self.length + new.shape[1]
        if history.shape[1] < end:
            grown = new.new_empty(len(new), 2 * end, *new.shape[2:])
            grown[:, : self.length] = history[:, : self.length]
            history = self.state[owner] = grown
        history[:, self.length : end] = new
        return history[:, :end]

    def select(self, rows: Tensor) -> None:
        """Let batch row i continue from row `rows[i]`."""
        self.state = {owner: tensor[rows] for owner, tensor in self.state.items()}
