"""Pages that hold all that they need. Each extends base.html."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path
from typing import Any

from lemon.files.atomic import write_atomically
from lemon.llm.conversation import passage_of
from lemon.llm.messages import as_json


def rendered(package: str, script: str | None = None, **content: Any) -> str:
    """A package's page.html. All text is escaped, and only its file named `script` may run."""
    from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

    loader = ChoiceLoader([PackageLoader(package, "."), PackageLoader(__name__, ".")])
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"as_json": as_json, "passage": passage_of}
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    code = files(package).joinpath(script).read_text("utf-8") if script else ""
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    return templates.get_template("page.html").render(content, script=code, script_digest=digest)


def render_page(path: Path, package: str, script: str | None = None, **content: Any) -> None:
    write_atomically(path, rendered(package, script, **content).encode(errors="replace"))
