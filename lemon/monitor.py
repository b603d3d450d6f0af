"""Find a monitor, and attach it to an LLM."""

from pathlib import Path
from typing import Self

from huggingface_hub import snapshot_download
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from lemon.errors import LemonError
from lemon.monitored import Monitored
from lemon.trained import RECORD, WEIGHTS, TrainedMonitor

SHIPPED = Path(__file__).parent / "pretrained"


class Monitor(TrainedMonitor):
    """One set of weights for any LLM."""

    @classmethod
    def load(cls, name: str | Path | None = None) -> Self:
        """Open a shipped monitor by name, a folder, or a Hugging Face repository.

        The default is the shipped hallucination monitor.
        """
        return cls.read(SHIPPED / "hallucination" if name is None else _locate(name))

    def attach(
        self,
        model: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        guard: "Monitor | None" = None,
    ) -> Monitored:
        """Pair the monitor with a causal LM, which runs on a few texts but is not changed.

        A jailbreak monitor as the `guard` gives the reports of `generate` their prompt's `risk`.
        """
        return Monitored(self, model, tokenizer, guard)


def _locate(name: str | Path) -> Path:
    shipped = sorted(path.parent.name for path in SHIPPED.glob(f"*/{RECORD}"))
    folder = Path(name).expanduser()
    if name in shipped:
        if (folder / RECORD).exists() and not folder.samefile(SHIPPED / name):
            raise LemonError(
                f"{name!r} is both a shipped monitor and a folder here. Write ./{name} for the "
                "folder, or rename it to use the shipped one."
            )
        return SHIPPED / name
    if folder.is_dir():
        return folder
    problem = f"{str(name)!r} is not a shipped monitor ({', '.join(shipped)}) or a folder"
    # A mistyped local path is not sent to the hub.
    if isinstance(name, Path) or name.count("/") != 1 or folder.parent.is_dir():
        raise LemonError(f"{problem}.")
    try:
        return Path(snapshot_download(name, allow_patterns=[RECORD, WEIGHTS]))
    except (OSError, ValueError) as error:
        raise LemonError(f"{problem}, and downloading it failed: {error}") from error
