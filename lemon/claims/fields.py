"""Find the records in a prompt: tables, JSON, XML, YAML, and lines of the form `name: value`."""

import json
import re
from typing import NamedTuple

from lemon.claims.tables import read_tables

LONGEST_VALUE = 80
"""In characters. A longer value is prose."""

_JSON = r"""
    ["'] ([^"']{1,40}+) ["'] \s*+ : \s*+
    ( "(?:[^"\\]|\\.){0,400}+" | '[^']{0,400}+' | \[[^\[\]{}]{0,400}+\] | [\w.+-]++ )"""
_XML = r"<(?P<tag>[\w-]{1,40}+)> ([^<\n]{0,80}+) </(?P=tag)>"
_LABEL = r"[^\W\d][\w /()-]{0,30}+"
# A sentence after a label is prose, and so is a request.
_PLAIN = rf"""
    (?:^|(?<=[;,|]\ )|(?<=[，；])) [-* ]{{0,8}}+
    (?!(?i:question|query|task):) ({_LABEL}) \**+ [:=：] \**+
    ((?: (?!(?:[;,|]\ |[，；]){_LABEL}[:=：]) [^\n{{}}] ){{1,80}}+)
    (?<![.?!。？！”]) (?<![.?!]") (?=$|[;,|，；])"""
_PAIR = re.compile(f"{_JSON}|{_XML}|{_PLAIN}", re.VERBOSE | re.MULTILINE)
_BRACE = re.compile(r"(:\s*+)?([{}])")
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")


class Field(NamedTuple):
    record: int
    name: str
    value: str


def unescaped(text: str) -> str:
    """`json.dumps` writes "Zürich" as "Z\\u00fcrich", and an LLM that copies it does not."""
    return _ESCAPES.sub(lambda match: json.loads(f'"{match[0]}"'), text)


def read_fields(text: str) -> tuple[list[Field], str]:
    """The fields, whose records count from 0, and the text that is left without them."""
    rows, text = read_tables(text)
    pairs, rest = _pairs(text)
    fields = [Field(n, *pair) for n, record in enumerate(rows + pairs) for pair in record.items()]
    return [field for field in fields if len(field.value) <= LONGEST_VALUE], rest


def _pairs(text: str) -> tuple[list[dict[str, str]], str]:
    """A record ends with its object, or where one of its names comes again.

    An object that is the value of a field belongs to that field's record.
    """
    records, gaps, end = [dict[str, str]()], [], 0
    nested = [records[0]]
    for match in _PAIR.finditer(text):
        name, value = (" ".join(x.split()).strip("\"'") for x in match.groups() if x is not None)
        gaps.append(text[end : match.start()])
        for colon, brace in _BRACE.findall(gaps[-1]):
            if brace == "{":
                is_part = colon and len(nested) > 1
                nested.append(nested[-1] if is_part else {})
                records += [] if is_part else nested[-1:]
            elif len(nested) > 1:
                nested.pop()
        if name in nested[-1]:
            nested[-1] = {}
            records.append(nested[-1])
        nested[-1][name], end = value, match.end()
    return list(filter(None, records)), "\n".join([*gaps, text[end:]])
