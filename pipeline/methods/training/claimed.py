"""Responses as labelled words and claims."""

from collections.abc import Container
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from lemon.claims.passages import Passages
from lemon.claims.sentences import sentence_starts
from lemon.claims.worded import Worded
from lemon.claims.wording import Vocabulary
from lemon.claims.words import WORD
from lemon.llm.conversation import Conversation, passage_of
from lemon.llm.reasoning import answer_start
from pipeline.corpus.items import NO_KIND, UNCHECKED, Item
from pipeline.examples.rows import Example, Verdict
from pipeline.objectives.hallucination import details, token_labels


class Claimed(NamedTuple):
    dataset: str
    task: str
    worded: Worded
    targets: np.ndarray
    """Shape (token, 2): each token's label and kind."""
    placed: bool = True
    """If not, they only count for the `label`."""

    @classmethod
    def of_item(cls, item: Item) -> Self:
        text, passages = item.store.texts[item.id]
        worded = Worded.of(text, item.store.bounds(item.id), Vocabulary(passages.texts))
        kinds = item.details.kinds or [NO_KIND] * len(item.labels)
        targets = np.column_stack([item.labels, kinds])
        return cls(item.dataset, item.task, worded, targets, item.details.placed)

    @classmethod
    def of_example(cls, dataset: str, example: Example) -> Self:
        """No LLM has read it, so its words and the gaps between them stand in for tokens."""
        text, verdict = example.response or "", Verdict(*example.given)
        start, conversation = answer_start(text), Conversation.of(example.prompt)
        words = [word.span() for word in WORD.finditer(text, start)]
        bounds = np.unique([*sentence_starts(text, start), *chain(*words), len(text)])
        turns = (turn["content"] for turn in conversation.messages)
        passages = Passages.of(["\n".join([*map(passage_of, conversation.documents), *turns])])
        worded = Worded.of(text, bounds, Vocabulary(passages.texts))
        kinds = np.array(details(verdict, bounds).kinds, int)
        targets = np.column_stack([token_labels(verdict, bounds), kinds])
        # A span may start with a space or a quotation mark, which is linked to the word before it.
        targets[~np.isin(bounds[:-1], [low for low, _ in worded.spans])] = UNCHECKED, NO_KIND
        return cls(dataset, example.task, worded, targets)

    @property
    def label(self) -> int:
        """Of its worst word. It is UNCHECKED if no word is checked."""
        return int(self.targets[self.worded.links[:, 1], 0].max(initial=UNCHECKED))


def is_usable(example: Example, split: str, llms: Container[str]) -> bool:
    """Whether it comes with labels that a method which learns from `llms` may see."""
    is_allowed = example.only_llm is None or example.only_llm in llms
    return example.split == split and example.given is not None and is_allowed
