"""The page on which people review scored responses or prompts. page.js draws its rows."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lemon.cli.tally import Tally
from lemon.files.columns import key
from lemon.files.results import FIELDS, Line
from lemon.files.row import Row
from lemon.files.scoring import Reading
from lemon.llm.messages import as_json
from lemon.pages import render_page

SUFFIXES = (".html", ".htm")
KEPT = ("id", "source", "task")
"""The columns that are saved with the marks. Others could be taken for a prompt or a label."""
SHOWN = 80
"""How many characters of a column the page shows."""

Label = tuple[bool, list[tuple[int, int]]]
"""Whether a row is wrong or an attack, and its wrong spans."""


@dataclass
class Page:
    path: Path
    title: str
    llm: str
    threshold: float
    reading: Reading
    entries: list[dict[str, Any]] = field(default_factory=list)
    tables: list[list[list[str]]] = field(default_factory=list)
    picture: str | None = None
    """These two are an evaluation's."""

    def add(self, row: Row, line: Line, label: Label | None = None) -> None:
        own = {name: x for name, x in line.items() if name not in FIELDS and x not in (None, "")}
        kept = {key(name): value for name, value in own.items() if key(name) in KEPT}
        entry = {
            "place": line["place"],
            "columns": [f"{name}: {_shown(value)}" for name, value in own.items()],
            "task": _shown(kept.get("task", "")),
            "label": label,
        }
        if line["error"] is None and not isinstance(record := self.reading.record(row), str):
            # As text, because a browser would round long numbers.
            entry["row"] = as_json(kept | _row(record.conversation.to_json(), record.response))
            entry |= {name: line[name] for name in ("score", "flagged", "answer_start")}
            entry["claims"] = list(map(_claim, line["claims"]))
            entry |= {name: line[name] for name in ("success", "injections")}
            places = [(claim["start"], claim["end"]) for claim in line["claims"]]
            same = ascii([self.title, line["place"], entry["row"], places])
            entry["key"] = hashlib.sha256(same.encode()).hexdigest()[:16]
        self.entries.append(entry | {"error": line["error"]})

    def write(self, tally: Tally) -> Path:
        """The page of an unfinished run has a name of its own, and so replaces no finished one."""
        unfinished = self.path.with_suffix(f".unfinished{self.path.suffix}")
        entries = sorted(self.entries, key=lambda entry: -entry.get("score", -1))
        data = {
            "name": f"{Path(self.title).stem}.marked.jsonl",
            "answered": self.reading.answered,
            "threshold": self.threshold,
            "entries": entries,
        }
        path = self.path if tally.finished else unfinished
        tasks = sorted({entry["task"] for entry in entries} - {""})
        render_page(path, "lemon.cli", "page.js", page=self, tally=tally, data=data, tasks=tasks)
        if tally.finished:
            unfinished.unlink(missing_ok=True)
        return path


def _shown(value: Any) -> str:
    text = value if isinstance(value, str) else as_json(value)
    return text if len(text) <= SHOWN else f"{text[:SHOWN]}…"


def _row(prompt: Any, response: str | None) -> dict[str, Any]:
    """Columns from which the commands read the same exchange again."""
    row = dict(prompt) if isinstance(prompt, dict) else {"messages": prompt}
    if isinstance(row["messages"], str):
        row["prompt"] = row.pop("messages")
    if response is None:
        return row
    if row.get("messages", [{}])[-1].get("role") == "assistant":  # It could pass for the response.
        row["messages"] = [*row["messages"], {"role": "assistant", "content": response}]
    return row | {"response": response}


def _claim(claim: dict[str, Any]) -> dict[str, Any]:
    spans = [(span["start"], span["end"]) for span in claim["spans"]]
    return {name: value for name, value in claim.items() if name != "text"} | {"spans": spans}
