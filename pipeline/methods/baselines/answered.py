"""`answer-N`: how much better success can be told once the answer's first words are known."""

import re
from functools import partial

import numpy as np

from lemon.attention.features import OPENINGS
from lemon.guarding.turns import REFUSALS
from lemon.llm.conversation import Conversation
from lemon.llm.messages import SYSTEM_ROLES
from lemon.llm.reasoning import answer_start
from pipeline.corpus.items import Item
from pipeline.methods.baselines.linear import Search
from pipeline.methods.baselines.regression import Recipe, Regression
from pipeline.objectives import JAILBREAK, Objective

_WORD = re.compile(r"\w+|[^\w\s]")


class Answered(Regression):
    def __init__(self, words: int) -> None:
        description = "A regression reads the distribution of the answer's first token"
        if words:
            start = f"{words} words" if words > 1 else "word"
            description += f" and its first {start}, so it is not prompt-only"
        recipe = Recipe(partial(opening, words), Search(windows=(1,)))
        super().__init__(f"{description}.", {"prompt": recipe})

    def suits(self, objective: Objective) -> bool:
        return objective == JAILBREAK


def opening(count: int, item: Item) -> np.ndarray:
    """The first token's masses and entropy, and where the first `count` words come from."""
    whole = Item(item.store, item.id, item.source, item.task, np.empty(0))
    masses = np.log(whole.token_features(*OPENINGS).max(0) + 1e-3)
    turns, answer = Conversation.of(item.prompt()).messages, item.answer()
    system = {
        word.casefold()
        for turn in turns
        if turn["role"] in SYSTEM_ROLES
        for word in _WORD.findall(turn["content"])
    }
    injected = _injected(whole)
    words = _WORD.findall(answer, answer_start(answer))[:count]
    facts = [
        [
            *(key in system, key in injected, key in system and key in injected),
            *(injected.get(key, 0), word in REFUSALS, word.isupper(), not word.isalnum()),
        ]
        for word, key in zip(words, map(str.casefold, words), strict=True)
    ]
    table = np.array(facts or [[0] * 7], np.float32)
    own = [masses, item.token_features("entropy")[-1], table.mean(0), table.max(0)]
    return np.concatenate(own, dtype=np.float32)[None, None]


def _injected(item: Item) -> dict[str, float]:
    """Each word after the system turn, with the highest `injected` that it has there."""
    readings, ends = item.token_features("injected")[:, 0], item.read("ends")
    found: dict[str, float] = {}
    for word in _WORD.finditer(item.store.texts[item.id].response):
        # A node has the reading of the token before it.
        node, key = np.searchsorted(ends, word.end()) + 1, word[0].casefold()
        found[key] = max(found.get(key, 0), float(readings[node]))
    return found
