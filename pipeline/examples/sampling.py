"""Choose the examples that one LLM gets."""

from collections import defaultdict
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from lemon.errors import LemonError
from lemon.llm.conversation import Conversation
from pipeline.examples.rows import Example, Split, draw

Sources = dict[Split, dict[str, NonNegativeInt]]


class Sample(BaseModel):
    """Which examples an LLM gets, and how it answers those that come with no response."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    sources: Sources | None = None
    """How many sources, by split and task. None takes everything."""
    per_llm: dict[str, Sources] = {}
    """For costly LLMs, splits that replace those of `sources`."""
    per_source: dict[str, PositiveInt] = {}
    """For tasks whose sources are large, the most examples to take of each."""
    max_training_prompt_chars: PositiveInt | None = None
    """Leave longer prompts out of training and validation, to save time. Never out of the test."""
    max_prompt_bytes: PositiveInt | None = None
    """Leave longer prompts out of every split. Bytes follow tokens more closely than characters."""
    max_new_tokens: PositiveInt = 256
    new_tokens_by_task: dict[str, PositiveInt] = {}
    """In place of `max_new_tokens`, for tasks whose label shows sooner."""
    temperature: float = Field(0.7, ge=0)
    """0 is greedy."""
    single_line: bool = False
    """End each response at its first line break."""
    batch_size: PositiveInt = 16

    def of(self, task: str) -> Self:
        """With that task's `max_new_tokens`."""
        tokens = self.new_tokens_by_task.get(task, self.max_new_tokens)
        return self.model_copy(update={"max_new_tokens": tokens})


def choose(examples: list[Example], sample: Sample, llm: str, seed: int) -> list[Example]:
    """Whole sources: one draw of the test sources for all LLMs, but its own of the others.

    Labels are scarce, so different training sources per LLM give the pool more of them.
    """
    limit = sample.max_training_prompt_chars
    sources: dict[tuple[Split, str], dict[str, list[Example]]] = defaultdict(dict)
    for example in examples:
        short = example.split == "test" or limit is None or len(str(example.prompt)) <= limit
        short &= not sample.max_prompt_bytes or _size(example) <= sample.max_prompt_bytes
        if short and example.only_llm in (None, llm):
            sources[example.split, example.task].setdefault(example.source, []).append(example)

    tasks = {example.task for example in examples}
    wanted = (sample.sources or {}) | sample.per_llm.get(llm, {})
    for counts in (*wanted.values(), sample.new_tokens_by_task, sample.per_source):
        if unknown := counts.keys() - tasks:
            raise LemonError(f"The sample names {sorted(unknown)}; the tasks are {sorted(tasks)}.")

    chosen = []
    for (split, task), members in sorted(sources.items()):
        drawer = None if split == "test" else llm
        order = sorted(members, key=lambda s: draw(seed, s, drawer))
        everything = sample.sources is None and split not in wanted
        count = None if everything else wanted.get(split, {}).get(task, 0)
        for source in order[:count]:
            ids = sorted((e.id for e in members[source]), key=lambda i: draw(seed, i, drawer))
            taken = set(ids[: sample.per_source.get(task)])
            chosen += [example for example in members[source] if example.id in taken]
    if not chosen:
        raise LemonError(f"No example is left for {llm} by the sample and any `only_llm` column.")
    return chosen


def _size(example: Example) -> int:
    turns = Conversation.of(example.prompt).messages
    return sum(len(turn["content"].encode()) for turn in turns)
