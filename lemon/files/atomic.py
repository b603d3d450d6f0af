"""Write a file so that a kill or a full disk leaves the old one or the new one."""

import uuid
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_name(f"{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
