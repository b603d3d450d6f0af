"""Find the folder of a saved monitor."""

from pathlib import Path

from huggingface_hub import snapshot_download

from lemon.errors import LemonError
from lemon.trained import RECORD, WEIGHTS

SHIPPED = Path(__file__).parent / "pretrained"


def locate(name: str | Path) -> Path:
    """`name` is that of a shipped monitor, a folder, or a Hugging Face repository."""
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
