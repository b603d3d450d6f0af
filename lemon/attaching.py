"""Set a monitor up for one LLM, from what the probes say of that LLM."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from functools import partial

import torch
from safetensors.torch import save
from torch import Tensor

from lemon.attention.batching import replay_many
from lemon.attention.features import GUARDED
from lemon.attention.replay import Exchange
from lemon.claims.baseline import Replayed, baseline_of
from lemon.guarding import signature as guarding
from lemon.guarding.fitting import graphs_of
from lemon.llm.running import device_of
from lemon.nn.guard import ENDING
from lemon.scorer import Baseline, Scorer
from lemon.signature.cache import Probing, cached
from lemon.signature.probes import probes
from lemon.trained import TrainedMonitor


def scorer_for(monitor: TrainedMonitor, probing: Probing) -> Scorer:
    if monitor.network.config.guard:
        return _guard(monitor, probing)
    scorer = Scorer(monitor, probing.depth, lambda: probing.signature)
    if scorer.revises:
        scorer.baseline = _of_answers(scorer, probing)
    return scorer


def _guard(monitor: TrainedMonitor, probing: Probing) -> Scorer:
    def signature() -> Tensor:
        _, texts, ends = zip(*probing.guard.pairs, strict=True)
        return guarding.guard_signature(probing.guard.paired_graphs, texts, ends)

    made = [probing.guard_key, ENDING, inspect.getsource(guarding)]
    model, key = probing.model, hashlib.sha256(repr(made).encode()).hexdigest()
    whole = cached(key, "signature", signature).to(device_of(model))
    scorer = Scorer(monitor, probing.depth, lambda: whole, GUARDED)
    scorer.direction = probing.direction
    graphs = partial(graphs_of, model, probing.guard.harmless, scorer.layers, scorer.direction)
    scorer.baseline = _baseline(scorer, key, lambda: guarding.guard_baseline(scorer, graphs()))
    return scorer


def _of_answers(scorer: Scorer, probing: Probing) -> Baseline:
    model, encoder = probing.model, probing.encoder
    faithful = list(probes(model, encoder, "faithful"))

    def replayed() -> Iterator[Replayed]:
        for prompt, responses, texts in faithful:
            exchanges = [Exchange(prompt, ids) for ids, _ in responses]
            passages = encoder.passages(prompt)
            for index, graph in replay_many(model, exchanges, scorer.layers, False):
                yield Replayed(graph, texts[index], [0, *responses[index].ends], passages)

    return _baseline(scorer, [probing.key, faithful], lambda: baseline_of(scorer, replayed()))


def _baseline(scorer: Scorer, inputs: object, compute: Callable[[], Baseline]) -> Baseline:
    digest = hashlib.sha256(save(scorer.network.state_dict()))
    digest.update(repr([inputs, scorer.network.config, scorer.layers]).encode())
    found = cached(digest.hexdigest(), "baseline", lambda: torch.tensor(compute()))
    return Baseline(*found.tolist())
