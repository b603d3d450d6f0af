"""What the linear baselines read. Each gives an array of shape (token, row, column)."""

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer

from lemon.llm.conversation import Conversation
from pipeline.corpus.items import Item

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


def ngrams(item: Item) -> np.ndarray:
    """Word and character n-grams of the system turn, and apart from them those of the rest."""
    system, *rest = (message["content"] for message in Conversation.of(item.prompt()).messages)
    rows = [hasher.transform([system, "\n".join(rest)]).toarray() for hasher in _NGRAMS]
    return np.vstack(rows, dtype=np.float32)[None]
