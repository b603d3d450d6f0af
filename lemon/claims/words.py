"""Find the words of a text, and say which of them count as the same."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

_HAN = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_HAN}]"
_MARK = "[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e4e]"
WORD = re.compile(
    r"(?:(?<![^\s(\[:=*])[-−])?\d+(?:[.,]\d+|:\d\d)*"
    rf"|[$£€¥%{_HAN}]|{_LETTER}(?:{_LETTER}|{_MARK})*(?:['’]t\b)?"
)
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
_MARKER = re.compile(r"\s*(\d\d?)[.)][^\S\n]+(?=\S)")
_IDLE = re.compile(r"^0+(?=\d)|(?<!^0)[.,](?=\d{3}(?!\d))|[.,:]00?$|(?<=[.,]\d)0$")
"""Zeros and separators that leave a number as it is."""


@lru_cache(maxsize=2**16)
def key(word: str) -> str:
    """The same for any letter case, and for the usual ways of writing a number or a month."""
    if word[-1].isdigit():
        return _IDLE.sub("", word).replace(",", ".").replace("−", "-")
    return _SPELLINGS.get(word := word.casefold(), word)


def hash_of(word: str) -> int:
    """It is 0 for a number, whose own value says nothing of a claim."""
    return 0 if (own := key(word))[-1].isdigit() else zlib.crc32(own.encode())


def words_of(text: str, start: int, end: int) -> list[re.Match[str]]:
    """Those of a claim, without the number that it has as an item of a list."""
    if marker := _MARKER.match(text, start, end):
        before = text[max(0, marker.start(1) - 20) : marker.start(1)]
        if marker[1] == "1" or before.rstrip(" \t").endswith("\n"):
            start = marker.end()
    return list(WORD.finditer(text, start, end))


def places_of(words: Iterable[str]) -> dict[str, np.ndarray]:
    places = defaultdict(list)
    for place, word in enumerate(words):
        places[word].append(place)
    return {word: np.array(found) for word, found in places.items()}
