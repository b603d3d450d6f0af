"""Open a monitor, and attach it to an LLM."""

from pathlib import Path
from typing import Self

from transformers import PreTrainedModel, PreTrainedTokenizerBase

from lemon.finding import SHIPPED, locate
from lemon.monitored import Monitored
from lemon.trained import TrainedMonitor


class Monitor(TrainedMonitor):
    """One set of weights for any LLM."""

    @classmethod
    def load(cls, name: str | Path | None = None) -> Self:
        """Open a shipped monitor by name, a folder, or a Hugging Face repository.

        The default is the shipped hallucination monitor.
        """
        return cls.read(SHIPPED / "hallucination" if name is None else locate(name))

    def attach(
        self,
        model: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        guard: "Monitor | None" = None,
    ) -> Monitored:
        """Pair the monitor with a causal LM, which runs on a few texts but is not changed.

        A jailbreak monitor as the `guard` gives the reports of `generate` their prompt's `risk`,
        `success` and `injections`.
        """
        return Monitored(self, model, tokenizer, guard)
