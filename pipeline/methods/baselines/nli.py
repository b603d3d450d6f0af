"""The usual check without LEMON: a second model asks whether the prompt entails each sentence."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from lemon.claims.sentences import sentence_of_tokens, sentence_starts, token_ranges
from lemon.files.atomic import write_atomically
from lemon.llm.conversation import Conversation
from lemon.llm.loading import resolve_device
from pipeline.config.catalog import Precision
from pipeline.corpus.items import Item
from pipeline.methods.base import Fitted, Job, Method
from pipeline.methods.cutoffs import Cutoffs
from pipeline.methods.reading import Reading
from pipeline.objectives import Objective
from pipeline.storage.digests import text_digest
from pipeline.storage.resume import cache_folder

FILE = "nli.json"
CODE = ("pipeline/methods/baselines/nli.py",)
THRESHOLD = 0.5
OVERLAP = 1 / 8
"""The share of a window that the next one repeats, where a prompt takes several."""


@dataclass
class Entailment(Method):
    model: str = "facebook/bart-large-mnli"
    revision: str = "d7645e127eaf1aefc7862fd59a17a5aa8558b8ce"
    description = (
        "BART-large-MNLI reads the prompt and each sentence, and flags one that is more likely "
        "than not to be unentailed."
    )

    def suits(self, objective: Objective) -> bool:
        return objective.nodes == "response"

    def fit(self, job: Job, folder: Path) -> None:
        """It learns nothing."""
        folder.mkdir(parents=True)
        (folder / FILE).write_text(json.dumps({"device": job.settings.compute.device}))

    def load(self, folder: Path, reading: Reading) -> Fitted:
        device = json.loads((folder / FILE).read_bytes())["device"]
        checker = Checker(self.model, self.revision, device)

        def score(item: Item) -> np.ndarray:
            text, bounds = reading.store.texts[item.id].response, reading.store.bounds(item.id)
            ranges = token_ranges(sentence_of_tokens(sentence_starts(text, bounds[0]), bounds))
            sentences = [text[bounds[low] : bounds[high]] for low, high in ranges]
            return np.repeat(checker.doubts(item.prompt(), sentences), np.diff(ranges)[:, 0])

        return Fitted(score, Cutoffs(token=THRESHOLD, response=THRESHOLD), THRESHOLD)


class Checker:
    """Its results are cached, because they are slow and the same for every LLM."""

    def __init__(self, name: str, revision: str, device: str) -> None:
        self.name, self.revision, self.device = name, revision, resolve_device(device)
        self.dtype = Precision(cpu="bfloat16-if-native").on(self.device)
        self.folder = cache_folder("nli", Path(name).name, name, revision, self.dtype, code=CODE)
        self.folder.mkdir(parents=True, exist_ok=True)

    def doubts(self, prompt: Any, sentences: list[str]) -> list[float]:
        """For each sentence, 1 minus the chance that the prompt's turns entail it."""
        premise = "\n\n".join(turn["content"] for turn in Conversation.of(prompt).messages)
        doubts = []
        for sentence in map(str.strip, sentences):
            if not (file := self.folder / text_digest([premise, sentence])[:32]).exists():
                write_atomically(file, repr(1 - self._entailed(premise, sentence)).encode())
            doubts.append(float(file.read_bytes()))
        return doubts

    @torch.inference_mode()
    def _entailed(self, premise: str, sentence: str) -> float:
        """Nothing is truncated: a long premise is read in windows, and the best one counts."""
        model, tokenizer = self._loaded
        length = model.config.max_position_embeddings
        room = length - tokenizer.num_special_tokens_to_add(pair=True)
        first, second = (
            tokenizer.backend_tokenizer.encode(text, add_special_tokens=False)
            for text in (premise, sentence)
        )
        second.truncate(room - length // 4)
        first.truncate(room - len(second), stride=int(OVERLAP * length))
        chances = []
        for window in (first, *first.overflowing):
            ids = tokenizer.backend_tokenizer.post_process(window, second).ids
            logits = model(torch.tensor([ids], device=model.device)).logits[0]
            chances.append(float(logits.float().softmax(0)[model.config.label2id["entailment"]]))
        return max(chances)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        options: dict[str, Any] = {"revision": self.revision, "trust_remote_code": False}
        model = AutoModelForSequenceClassification.from_pretrained(
            self.name, device_map=self.device, dtype=self.dtype, use_safetensors=True, **options
        )
        tokenizer = AutoTokenizer.from_pretrained(self.name, **options)
        tokenizer.backend_tokenizer.no_truncation()
        tokenizer.backend_tokenizer.encode_special_tokens = True  # A typed </s> stays text.
        return model, tokenizer
