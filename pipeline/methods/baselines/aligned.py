"""`lookback-align`: carry one LLM's lookback regression over to another, with no labels."""

from itertools import islice

import numpy as np
from sklearn.linear_model import RidgeCV

from pipeline.config import layout
from pipeline.corpus.items import Corpus, Item, probe_items, read_split
from pipeline.examples.rows import read_responses
from pipeline.methods.base import Job
from pipeline.methods.baselines import linear
from pipeline.methods.baselines.features import lookback
from pipeline.methods.baselines.regression import Recipe, Regression

MAX_PAIRS = 100
"""Of responses."""


class AlignedLookback(Regression):
    def __init__(self) -> None:
        super().__init__(
            "One LLM's lookback regression is carried over by aligning heads, with no labels.",
            {"response": Recipe(lookback)},
        )

    def regress(self, job: Job) -> linear.Linear:
        return fit(job.dataset, job.llms, job.holdout)


def fit(dataset: str, llms: list[str], holdout: str) -> linear.Linear:
    """Regress a training LLM's heads on the holdout's, over tokens that both have replayed.

    Its classifier is linear, so that is one regression of its logit. The LLM is the one with
    the most responses times heads to learn from.
    """
    corpora = {llm: Corpus(dataset, llm) for llm in (*llms, holdout)}
    sizes = {t: len(corpora[t].split("train")) * np.prod(corpora[t].store.grid) for t in llms}
    origin = max(llms, key=sizes.__getitem__)
    splits = (read_split([dataset], [origin], split) for split in ("train", "validation"))
    model = linear.fit(lookback, next(splits), next(splits), linear.Search())

    inputs, targets = [], []
    own, theirs = (_unlabelled(dataset, llm, corpora[llm]) for llm in (holdout, origin))
    for key in islice(filter(theirs.__contains__, own), MAX_PAIRS):
        rows, other_rows = _same_tokens(own[key], theirs[key])
        inputs.append(lookback(own[key])[rows])
        targets.append(model.per_token(lookback(theirs[key]))[other_rows])
    grids, target = np.concatenate(inputs, dtype=np.float64), np.hstack(targets)
    x = grids.reshape(len(grids), -1)
    weights = RidgeCV(np.logspace(-2, 3, 6)).fit(x, target).coef_
    weights *= target.std() / ((x @ weights).std() + 1e-9)  # Unshrunk, for the model's cut-offs.
    bias = float(np.mean(target - x @ weights))
    carried = {"weights": weights.reshape(grids.shape[1:]).tolist(), "bias": bias}
    return linear.Linear(**model.model_dump() | carried)


def _unlabelled(dataset: str, llm: str, corpus: Corpus) -> dict[tuple[str, str], Item]:
    """The probes and the responses outside the test split, by name and text."""
    names = set(corpus.labels.filter(corpus.labels["split"] != "test")["id"])
    items = {(item.id, ""): item for item in probe_items(corpus.store)}
    for name, source, _, text, *_ in read_responses(layout.responses(dataset, llm)):
        if name in names and name in corpus.store.entries:
            items[name, text] = Item(corpus.store, name, source, "", np.empty(0))
    return items


def _same_tokens(one: Item, other: Item) -> tuple[np.ndarray, np.ndarray]:
    """The indices, in each, of the tokens that start at the same character."""
    starts = (item.store.bounds(item.id)[:-1] for item in (one, other))
    _, rows, other_rows = np.intersect1d(next(starts), next(starts), return_indices=True)
    return rows, other_rows
