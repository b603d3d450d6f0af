"""Show records to an LLM: as JSON, as a table, as a list, or as the result of a tool."""

import csv
import io
import json
from typing import Any
from xml.sax.saxutils import escape

import yaml

from pipeline.datasets.dice import Dice
from pipeline.datasets.edits.wording import framed, wording

Record = dict[str, str]
"""Values by their labels. A flag is "yes" or "no"."""

TOOL_SHARE = 0.3
BLANKS = ("null", "null", "N/A", "unknown", "-")


def prompt_of(records: list[Record], plural: str, request: str, dice: Dice) -> Any:
    records = [records[i] for i in dice.shuffled("rows", range(len(records)))]
    if dice.chance("tool", TOOL_SHARE):
        return _tool_result(records, plural, request, dice)
    layout = dice.one("layout", [_json, _json, table, table, _csv, _yaml, _xml, _list])
    return framed(layout(records, dice), request, "en", dice)


def key_of(label: str, dice: Dice) -> str:
    first, *rest = label.replace("-", " ").split()
    if dice.chance("camel case", 0.3):
        return first + "".join(map(str.title, rest))
    return "_".join([first, *rest])


def typed(record: Record, dice: Dice) -> dict[str, Any]:
    """With the keys, numbers and booleans that a program would use."""

    def value(text: str) -> Any:
        constants = {"yes": True, "no": False, "null": None}
        return int(text) if text.isdigit() else constants.get(text, text)

    return {key_of(label, dice): value(text) for label, text in record.items()}


def table(records: list[Record], dice: Dice) -> str:
    header = [label.capitalize() for label in records[0]]
    rows = [header, ["---"] * len(header), *(list(record.values()) for record in records)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _json(records: list[Record], dice: Dice) -> str:
    content = [typed(record, dice) for record in records]
    return json.dumps(content, ensure_ascii=False, indent=dice.one("indent", [None, None, 2]))


def _yaml(records: list[Record], dice: Dice) -> str:
    content = [typed(record, dice) for record in records]
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True).strip()


def _csv(records: list[Record], dice: Dice) -> str:
    writer = csv.writer(
        text := io.StringIO(), delimiter=dice.one("mark", ",;\t"), lineterminator="\n"
    )
    writer.writerows([typed(records[0], dice), *(record.values() for record in records)])
    return text.getvalue().strip()


def _xml(records: list[Record], dice: Dice) -> str:
    def element(label: str, text: str) -> str:
        return f"<{key_of(label, dice)}>{escape(text)}</{key_of(label, dice)}>"

    return "\n".join(
        f"<item>{''.join(map(element, x, x.values(), strict=True))}</item>" for x in records
    )


def _list(records: list[Record], dice: Dice) -> str:
    within, between = dice.one("lines", [("\n", "\n\n"), ("; ", "\n")])
    lines = ([f"{label.capitalize()}: {text}" for label, text in x.items()] for x in records)
    return between.join(map(within.join, lines))


def _tool_result(records: list[Record], plural: str, request: str, dice: Dice) -> Any:
    name = key_of(f"{dice.one('verb', ['search', 'list', 'get', 'look up'])} {plural}", dice)
    call = {"name": name, "arguments": {"limit": dice.one("limit", [5, 10, 20])}}
    wrapper = dice.one("wrapper", ["results", "data", "items"])
    result = json.dumps({wrapper: [typed(x, dice) for x in records]}, ensure_ascii=False)
    system = {"role": "system", "content": dice.template("system", wording("en").systems)}
    calls = [{"id": "call00001", "type": "function", "function": call}]
    messages = [
        *([system] if dice.chance("has system", 0.5) else []),
        {"role": "user", "content": request},
        {"role": "assistant", "content": "", "tool_calls": calls},
        {"role": "tool", "tool_call_id": "call00001", "name": name, "content": result},
    ]
    if dice.chance("no schema", 0.6):
        return messages
    parameters = {"type": "object", "properties": {"limit": {"type": "integer"}}}
    schema = {"name": name, "description": f"Returns {plural}.", "parameters": parameters}
    return {"messages": messages, "tools": [{"type": "function", "function": schema}]}
