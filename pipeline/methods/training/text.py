"""Train a text network on every labelled response, including those that no LLM has replayed."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from lemon.errors import LemonError
from lemon.nn.claims import TextNetwork
from lemon.nn.config import NetworkConfig
from pipeline.config import layout
from pipeline.config.settings import check_known
from pipeline.corpus.items import UNCHECKED, Corpus
from pipeline.examples.rows import read_examples
from pipeline.methods.base import Job, Run
from pipeline.methods.training.claimed import Claimed, is_usable
from pipeline.methods.training.claims import TextModule
from pipeline.methods.training.config import training_config
from pipeline.methods.training.fit import fit
from pipeline.storage.digests import digest
from pipeline.storage.resume import fitted_once

FILE = "text.safetensors"
BATCH_SIZE, LEARNING_RATE = 32, 0.005
FEWEST_NEIGHBOURS = 20


def text_weights(job: Job, shape: NetworkConfig) -> dict[str, Tensor]:
    """All seeds and ablations of a method share them."""
    settings = job.settings.on_one_device()
    config = training_config(settings)
    own = {"batch_size": BATCH_SIZE, "learning_rate": LEARNING_RATE}
    config = config.model_copy(update=own | {"max_epochs": config.text_epochs})

    def make(folder: Path) -> None:
        torch.manual_seed(settings.seed)
        splits = _responses(job, "train"), _responses(job, "validation")
        check_known("discounts", [*config.discounts], sorted({x.task for x in splits[0]}))
        if (network := TextNetwork(shape)).common:
            network.common.know(common_words(splits[0], shape.common_words))
        module = TextModule(network, config, *splits, settings.seed)
        fit(module, Run(settings.compute, settings.seed, job.work / "text"))
        folder.mkdir()
        save_file(module.best.cpu().state_dict(), folder / FILE)

    data = digest(*layout.training_data(job.datasets, job.llms))
    sizes = (shape.wording, shape.word_width, shape.common_words)
    inputs = (data, job.datasets, job.llms, config, sizes, settings.seed)
    return load_file(fitted_once("text", inputs, make) / FILE)


def common_words(responses: list[Claimed], count: int) -> list[int]:
    """The hashes of the words with the most different pairs of neighbours.

    A word of one template or one source is left out, however often that is repeated.
    """
    hashes = np.concatenate([np.append(response.worded.hashes, 0) for response in responses])
    runs = np.unique(np.column_stack([hashes, np.roll(hashes, 1), np.roll(hashes, -1)]), axis=0)
    words, counts = np.unique(runs[runs[:, 0] > 0, 0], return_counts=True)
    best = np.argsort(-counts, kind="stable")[:count]
    return words[best][counts[best] >= FEWEST_NEIGHBOURS].tolist()


def _responses(job: Job, split: str) -> list[Claimed]:
    responses = []
    for name in job.datasets:
        examples = read_examples(layout.examples(name))
        responses += [
            Claimed.of_example(name, x) for x in examples if is_usable(x, split, job.llms)
        ]
        unanswered = {example.id for example in examples if example.response is None}
        for llm in job.llms if unanswered else []:
            items = Corpus(name, llm).split(split)
            responses += [Claimed.of_item(item) for item in items if item.id in unanswered]
    if not (checked := [response for response in responses if response.label != UNCHECKED]):
        raise LemonError(f"No {split} response of {', '.join(job.datasets)} has a labelled word.")
    return checked
