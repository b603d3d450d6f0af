"""From one row, in any of the shapes that teams keep, to a conversation and its response."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lemon.errors import LemonError
from lemon.files.cells import decoded, is_blank, structure, truth
from lemon.files.columns import ROLES, ColumnError, Columns, key
from lemon.files.unread import check_unread
from lemon.llm.conversation import Conversation


class Record(NamedTuple):
    conversation: Conversation
    """All that came before the response."""
    response: str | None
    others: dict[str, Any]
    """The columns that play no role."""


def record_of(
    row: Mapping[str, Any],
    columns: Columns | None = None,
    *,
    answered: bool | None = True,
    cells: bool = False,
) -> Record:
    """Read a row by the names of its columns.

    Args:
        answered: True needs a response, and None takes one if it is there. False, for a
            jailbreak monitor, reads none and drops a last assistant turn.
        cells: The row is from a CSV file or a spreadsheet, where a list can only be text.
    """
    columns = columns or Columns()
    values = columns.unnested(plain(row))
    conversation, response = _conversation(values, columns, cells), None
    if answered is False:
        conversation = conversation.unanswered()
    else:
        conversation, response = _answered(conversation, values, columns, cells)
    if answered and response is None:
        raise _missing("response", values, columns)
    others = others_of(values, columns, answered)
    check_unread(values, [vars(conversation), response], columns)
    return Record(conversation, response, others)


def others_of(values: Mapping[str, Any], columns: Columns, answered: bool | None) -> dict[str, Any]:
    unread = (None, "response") if answered is False else (None,)
    return {name: value for name, value in values.items() if columns.role(name) in unread}


def _conversation(values: Mapping[str, Any], columns: Columns, cells: bool) -> Conversation:
    def filled(role: str) -> list[str]:
        return [name for name in columns.playing(values, role) if not is_blank(values[name])]

    def read(role: str) -> Any:
        return next((structure(values[name], name) for name in filled(role)), None)

    if not (names := columns.playing(values, "prompt", "messages")):
        raise _missing("prompt", values, columns)
    prompt = values[name := names[0]]
    if columns.role(name) == "messages":
        prompt = structure(prompt, name)
    elif cells and "prompt" not in columns.chosen and _spells_turns(prompt):
        raise ColumnError(
            f"{name!r} holds a list, written as text.",
            f"messages={name} to read the list",
            f"prompt={name} to keep the text",
        )
    conversation = Conversation.of(
        prompt,
        context=[x for name in filled("context") for x in _passages(values[name], name, cells)],
        system=next((values[name] for name in filled("system")), None),
        tools=_without_padding(read("tools")),
        documents=read("documents"),
        template_options=read("template_options"),
    )
    for name in filled("enable_thinking"):
        thinks = truth(values[name], name)
        if conversation.template_options.get("enable_thinking", thinks) != thinks:
            raise ColumnError(
                f"{name!r} contradicts the template options.",
                "enable_thinking=",
                "template_options=",
            )
        conversation = Conversation.of(conversation, enable_thinking=thinks)
    return conversation


def _answered(
    conversation: Conversation, values: Mapping[str, Any], columns: Columns, cells: bool
) -> tuple[Conversation, str | None]:
    name = next(iter(columns.playing(values, "response")), "")
    response = values[name] if name else None
    match decoded(response) if cells else None:
        case (
            {"role": "assistant", "content": _}
            | {"choices": [{"message": _}, *_]}
            | {"body": {"choices": [{"message": _}, *_]}}
        ) as spelled:
            response = spelled
    match response:
        case [str(), str(), *_]:
            raise LemonError(f"{name!r} holds {len(response)} texts. Give each its own row.")
    is_chosen = bool(columns.chosen.get("response"))
    if is_blank(response) and conversation.is_answered and not is_chosen:
        return conversation.answered_by()
    if response is None:
        return conversation, None
    before, text = conversation.answered_by(response)
    if conversation.is_answered and before == conversation and not is_chosen:
        raise ColumnError(
            f"Both {name!r} and the last assistant turn could be the response.",
            f"response={name}",
            "response= for the turn",
        )
    return before, text


def _missing(role: str, values: Mapping[str, Any], columns: Columns) -> LemonError:
    roles = ("prompt", "messages") if role == "prompt" else (role,)
    if empty := [name for name in values if columns.role(name) in roles]:
        return LemonError(f"The {role} is missing: {empty[0]!r} is null.")
    wanted = [name for one in roles for name in columns.chosen.get(one, ROLES[one])]
    return LemonError(
        f"There is no {role} ({', '.join(wanted) or 'switched off'}) among {list(values)!r:.300}. "
        f"Name its column with --columns {role}=NAME (or `columns`)."
    )


def _spells_turns(cell: Any) -> bool:
    match decoded(cell) if isinstance(cell, str) else None:
        case [{"role": _, "content": _}, *_]:
            return True
        case [str(), str(), *_]:
            return cell.startswith("['")  # As pandas writes passages. JSON is left as text.
    return False


def _passages(value: Any, name: str, cells: bool) -> list[Any]:
    """A cell that spells a list of texts is passages. Under a plural name, any list is."""
    if cells and isinstance(value, str):
        is_plural = key(name).endswith("s")
        items = structure(value, name) if is_plural else decoded(value)
        if isinstance(items, list) and (is_plural or all(isinstance(x, str) for x in items)):
            return items
    return value if isinstance(value, list) else [value]


def _without_padding(schema: Any) -> Any:
    """Parquet gives each tool the parameters of all the others, as nulls."""
    if isinstance(schema, Mapping):
        kept = (item for item in schema.items() if item[1] is not None or item[0] == "default")
        return {name: _without_padding(value) for name, value in kept}
    return list(map(_without_padding, schema)) if isinstance(schema, list) else schema


def plain(value: Any, depth: int = 100) -> Any:
    """pandas gives arrays for lists, and NaN for a value that is missing."""
    if not depth:
        raise LemonError("The row's lists and objects are nested more than 100 deep.")
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): plain(item, depth - 1) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, depth - 1) for item in value]
    return None if isinstance(value, float) and value != value else value
