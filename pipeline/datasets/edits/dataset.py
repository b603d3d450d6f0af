"""Gather the sources, and make each task's rows from each."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple, get_args

from pydantic import NonNegativeInt

from pipeline.datasets.dice import Dice
from pipeline.datasets.edits import e2e, texts
from pipeline.datasets.edits.restaurants import Review
from pipeline.datasets.edits.scene import Scene
from pipeline.datasets.edits.sheets import Sheet
from pipeline.datasets.edits.tasks import REWORDED, TASKS, Case
from pipeline.datasets.marks import Marked, truth_of
from pipeline.datasets.ragtruth import RagTruth
from pipeline.datasets.words import Language
from pipeline.datasets.xquad import articles
from pipeline.examples.rows import Example, Split, carved_split
from pipeline.storage.digests import text_digest

ATTEMPTS = 12
"""How many scenes of a source are tried before it goes without a task."""
WRITERS = {
    "QA": ["llama-2-7b-chat", "llama-2-13b-chat", "mistral-7B-instruct"],
    "Summary": ["llama-2-13b-chat"],
}
"""They are fixed, so that any copy of RAGTruth that has their responses gives the same rows."""
_USUAL = tuple(task for task in TASKS if task != REWORDED)


class Source(NamedTuple):
    origin: str
    name: str
    split: Split
    scene: Callable[[Dice], Scene | None]
    language: Language = "en"
    tasks: tuple[str, ...] = _USUAL
    repeats: int = 1


class Edits(Marked):
    """A `path` names a folder that holds `ragtruth/`, `xquad/` and `e2e/`."""

    description = (
        "A rule changes one fact in a short answer or in its source, and each LLM replays the "
        "answer with and without the error."
    )
    credit = f"{RagTruth.credit} {articles.CREDIT} {e2e.CREDIT}"

    records: NonNegativeInt = 1200
    """How many sources are generated."""

    def groups(self, example: Example) -> list[str]:
        return ["all", f"from {example.truth['origin']}", f"in {example.truth['language']}"]

    def examples(self, seed: int) -> list[Example]:
        sources = [*self._texts(), *self._restaurants(), *_sheets(self.records, seed)]
        rows = (
            row
            for source in sources
            for task, repeat in product(source.tasks, range(source.repeats))
            for row in _rows(source, task, repeat, seed)
        )
        return sorted(rows, key=lambda example: example.id)

    def _copy(self, name: str) -> Path | None:
        return self.path and self.path / name

    def _texts(self) -> Iterator[Source]:
        writers = RagTruth(path=self._copy("ragtruth"), writers={"train": WRITERS, "test": WRITERS})
        responses = writers.examples(0)
        folder = articles.XQuadFiles(path=self._copy("xquad")).folder()
        english = {p.id: p for a in articles.read_articles(folder, "en") for p in a.paragraphs}
        prompts = {example.prompt for example in responses}
        common = texts.common_words([*prompts, *(p.context for p in english.values())])
        for example, close, free in texts.of_ragtruth(responses, common):
            yield (source := Source("ragtruth", example.source, example.split, close.scene))
            yield source._replace(scene=free.scene, tasks=(REWORDED,), repeats=len(free.claims))
        for language in get_args(Language):
            for article in articles.read_articles(folder, language):
                for own in article.paragraphs:
                    text = texts.of_xquad(own, english[own.id], language, common)
                    name = f"{article.title}/{own.id}"
                    yield Source("xquad", name, article.split, text.scene, language)

    def _restaurants(self) -> Iterator[Source]:
        folder = e2e.E2eFiles(path=self._copy("e2e")).folder()
        for name, restaurant in e2e.read_restaurants(folder).items():
            # Records with one name differ in little, so they share a split.
            split = carved_split(restaurant.record["name"])
            yield Source("e2e", text_digest([name])[:12], split, partial(Review.drawn, restaurant))


def _sheets(count: int, seed: int) -> Iterator[Source]:
    for name in (f"{seed}-{index}" for index in range(count)):
        split = carved_split(name)
        yield Source("records", name, split, partial(Sheet.drawn, Dice(name, split == "test")))


def _rows(source: Source, task: str, repeat: int, seed: int) -> Iterator[Example]:
    origin, name, split, _, language, *_ = source
    key = f"{origin}/{name}/{language}/{task}{repeat or ''}"
    if case := _case(source, task, Dice(f"{seed}/{key}", testing=split == "test")):
        details = {"origin": origin, "language": language, "edit": case.edit, "side": case.side}
        row = partial(Example, source=f"{origin}/{name}", task=task, split=split)
        twins = [("faithful", case.faithful, ()), ("wrong", case.wrong, case.marks)]
        for label, prompt, marks in twins if case.marks else twins[:1]:
            truth = truth_of(marks) | details
            yield row(f"{key}/{label}", prompt=prompt, response=case.response, truth=truth)


def _case(source: Source, task: str, dice: Dice) -> Case | None:
    for attempt in map(dice.at, range(ATTEMPTS)):
        if (scene := source.scene(attempt.at("scene"))) and (case := TASKS[task](scene, attempt)):
            return case
    return None
