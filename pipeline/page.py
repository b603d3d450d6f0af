"""The report as one self-contained page."""

import base64
import io
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure


def write_page(path: Path, **content: Any) -> None:
    templates = Environment(
        loader=PackageLoader("pipeline", "."), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["png"] = _data_url
    path.write_bytes(templates.get_template("page.html").render(content).encode(errors="replace"))


def _data_url(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
