"""Find the words of a text, and say which of them count as the same."""

import re
from functools import lru_cache

_HAN = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"\d+(?:[.,]\d+|:\d\d)*|[$£€¥%{_HAN}]|[^\W\d_{_HAN}]+(?:['’]t\b)?")
"""In scripts that have no spaces, each character is a word."""
DENIAL = re.compile(
    r"no|not|never|none|nor|neither|cannot|without|false|\w+['’]t|non|nicht|nein|nie|kein\w{0,2}"
    r"|ohne|nunca|ni|sin|ning[uú]n\w?|[不没未无非]"
)
_COUNTS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
_MONTHS = "january february march april may june july august september october november december"
_SPELLINGS = {
    **{name: str(number) for number, name in enumerate(_COUNTS.split())},
    **{x: str(n) for n, name in enumerate(_MONTHS.split(), start=1) for x in (name, name[:3])},
    **{"dollars": "$", "usd": "$", "euros": "€", "eur": "€", "pounds": "£", "gbp": "£"},
    **{"percent": "%"},
}
_MARKER = re.compile(r"\s*\d\d?[.)]\s+(?=\S)")
_IDLE = re.compile(r"^0+(?=\d)|[.,](?=\d{3}(?!\d))|[.,:]00?$")
"""Zeros and separators that leave a number as it is."""


@lru_cache(maxsize=2**16)
def key(word: str) -> str:
    """The same for any letter case, and for the usual ways of writing a number or a month."""
    if word[0].isdigit():
        return _IDLE.sub("", word).replace(",", ".")
    return _SPELLINGS.get(word := word.casefold(), word)


def words_of(text: str, start: int, end: int) -> list[re.Match[str]]:
    """Those of a claim, without the number that it has as an item of a list."""
    marker = _MARKER.match(text, start, end)
    return list(WORD.finditer(text, marker.end() if marker else start, end))
