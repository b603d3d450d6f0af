"""What the linear baselines read. Each gives an array of shape (token, row, column)."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer

from lemon.llm.conversation import Conversation
from lemon.llm.messages import SYSTEM_ROLES
from lemon.nn.guard import ENDING
from pipeline.corpus.items import Item, probe_items
from pipeline.storage.store import PAIRED, Store

_NGRAMS = [
    HashingVectorizer(n_features=2**12, binary=True, analyzer=analyzer, ngram_range=sizes)
    for analyzer, sizes in (("word", (1, 2)), ("char_wb", (3, 5)))
]


def surprise(item: Item) -> np.ndarray:
    return -item.token_features("log_prob")[:, None]


def entropy(item: Item) -> np.ndarray:
    return item.token_features("entropy")[:, None]


def position(item: Item) -> np.ndarray:
    return np.arange(len(item.labels), dtype=np.float32)[:, None, None]


def length(item: Item) -> np.ndarray:
    return np.full((1, 1, 1), item.store.entries[item.id].length, np.float32)


def text(item: Item) -> np.ndarray:
    """Log position, whether the token and its bigram are in the prompt, and their running means."""
    copied = item.token_features("unigram", "bigram")
    count = np.arange(1, len(copied) + 1, dtype=np.float32)[:, None]
    return np.hstack([np.log(count), copied, copied.cumsum(0) / count])[:, None]


def lookback(item: Item) -> np.ndarray:
    """Per head, mean attention to the prompt over that plus mean attention to the response.

    It is the ratio of Lookback Lens (Chuang et al., 2024).
    """
    mass = item.head_features("sink", "prompt").astype(np.float32).sum(-1).clip(0, 1)
    written = np.arange(len(mass), dtype=np.float32)[:, None, None]
    prompt = mass / item.store.places[item.id].prompt_length
    response = (1 - mass) * (written > 0) / written.clip(1)
    return prompt / (prompt + response)


def hidden_state(item: Item) -> np.ndarray:
    return item.read("hidden").astype(np.float32)[:, None]


def distraction(item: Item) -> np.ndarray:
    """The mean attention to the system turn, negated: an LLM that looks away may give in."""
    return -item.head_features("prompt")[..., 0].astype(np.float32).mean((1, 2), keepdims=True)


def tracked_distraction(item: Item) -> np.ndarray:
    return -_to_system(item)[_tracking_heads(item.store)].mean().reshape(1, 1, 1)


@lru_cache(8)
def _tracking_heads(store: Store) -> np.ndarray:
    attention = np.array([_to_system(item) for item in probe_items(store, PAIRED)])
    falls = attention[::2] - attention[1::2]
    steadiness = falls.mean(0) / (falls.std(0) + 1e-6)
    return steadiness.argsort()[-max(1, len(steadiness) // 20) :]


def _to_system(item: Item) -> np.ndarray:
    """Each head's mean attention to the system turn, from the prompt's ending."""
    ending = replace(item, skipped=max(0, item.store.places[item.id].length - ENDING))
    return ending.head_features("prompt").astype(np.float32).mean(0).ravel()


def ngrams(item: Item) -> np.ndarray:
    """Word and character n-grams of the system turn, and apart from them those of the rest."""
    turns = Conversation.of(item.prompt()).messages
    texts = [
        "\n".join(turn["content"] for turn in turns if (turn["role"] in SYSTEM_ROLES) == wanted)
        for wanted in (True, False)
    ]
    rows = [hasher.transform(texts).toarray() for hasher in _NGRAMS]
    return np.vstack(rows, dtype=np.float32)[None]
