"""What an objective decides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pipeline.config.contents import Nodes
from pipeline.corpus.items import Details, Item


@dataclass(frozen=True)
class Objective:
    """What a monitor learns to detect."""

    name: str
    nodes: Nodes
    """Each token of a response gets a score. A prompt gets one, at its last node."""
    monitor: Literal["hallucination", "jailbreak"]
    """The objective that its monitors are saved with, which tells `lemon` how to run them."""
    labels: Callable[[Any, np.ndarray], np.ndarray]
    """Gives a label per node, from a dataset's verdict and the nodes' bounds in the text."""
    negatives: Callable[[Sequence[Item]], list[Item]]
    """Picks the validation items on which the false-alarm rate of a threshold is set."""
    shows_text: bool = True
    """Whether a report may quote prompts and responses."""
    reads_turns: bool = False
    """Whether verdicts are on the text of a prompt's turns, and not on the LLM's answer."""
    details: Callable[[Any, np.ndarray], Details] = lambda verdict, bounds: Details()
    """Gives what else a verdict says, from the same arguments as `labels`."""

    def scored(self, item: Item) -> Item:
        """The nodes whose scores count."""
        return item if self.nodes == "response" else item.last()
