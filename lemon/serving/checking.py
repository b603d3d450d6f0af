"""Check an answer that was written elsewhere, as its text arrives."""

import re
from bisect import bisect_right
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from lemon.attention.replay import IncrementalReplayer
from lemon.claims.review import Review
from lemon.claims.sentences import sentence_starts
from lemon.generation.answer import CUE_TOKENS
from lemon.llm.context import check_fits
from lemon.llm.conversation import Conversation
from lemon.llm.encoder import Placed
from lemon.llm.reasoning import answer_start, blocks_end, left_open, may_open
from lemon.llm.sequences import common_prefix
from lemon.nn.cache import Cache
from lemon.serving.events import Checked, Emit
from lemon.serving.jobs import PIECE, Job
from lemon.serving.pasts import Pasts

if TYPE_CHECKING:
    from lemon.monitored import Monitored

WORTH_A_PASS = 48
"""So many new characters are read even before their sentence ends, to leave few for the end."""
_LAST_WORD = re.compile(r"\W*\w*\W*\Z")
_TAIL = 80


class Text(NamedTuple):
    so_far: str = ""
    is_final: bool = False

    @property
    def steady(self) -> int:
        """Where the text ends whose tokens more text is unlikely to change."""
        if self.is_final:
            return len(self.so_far)
        last = _LAST_WORD.search(self.so_far, max(0, len(self.so_far) - _TAIL))
        is_answer = not may_open(self.so_far) and blocks_end(self.so_far) < len(self.so_far)
        return last.start() if last and is_answer else 0


class _Replay:
    """The state after some of an answer's tokens."""

    def __init__(self, check: "Check", placed: Placed, pasts: Pasts) -> None:
        """It takes over the prompt's positions from the check, or from its earlier replay."""
        scorer, earlier = check.scorer, check.replay and check.replay.replayer
        known, old = (earlier.ids, earlier.past) if earlier else (check.prompt, check.past)
        assert old
        shared = common_prefix([known[: old.length], placed.prompt[:-1]])
        past, check.past = pasts.start_of(old, len(shared)), None
        self.replayer: IncrementalReplayer = IncrementalReplayer(
            check.model, placed.prompt, scorer.layers, scorer.reads_edges, past
        )
        self.review = Review(scorer, partial(check.encoder.passages, placed.prompt))
        self.cache, self.start, self.scores = Cache(), placed.start, list[float]()

    def leads_to(self, placed: Placed) -> bool:
        so_far = placed.prompt + placed.ids[: len(self.scores)]
        return (self.start, self.replayer.ids) == (placed.start, so_far)

    def extend(self, placed: Placed, stop: int) -> None:
        new = slice(len(self.scores), stop)
        if ids := placed.ids[new]:
            [nodes] = self.review.scorer.nodes(self.replayer.extend(ids), self.cache)
            self.review.add(placed.start, placed.ends[new], nodes)
            self.scores += [node[0] for node in nodes]


class Check(Job):
    """Its verdict is that of `score` on the whole text.

    Where later text changes earlier tokens, or shows that they were reasoning, it starts again.
    """

    def __init__(
        self, monitored: "Monitored", conversation: Conversation, emit: Emit, expected: int
    ) -> None:
        """`expected` is a guess at the answer's number of tokens."""
        super().__init__(monitored, conversation, emit)
        self.positions += expected
        self.text = Text()
        """Any thread may replace it with a longer one."""
        self.read, self.told = 0, 0
        """Up to where the text has been read, and up to where its claims have been emitted."""
        self.replay: _Replay | None = None
        self.opener = left_open(self.encoder.decode(self.prompt[-CUE_TOKENS:], specials=True))
        """If the template opens the reasoning, text may be reasoning until a mark closes it."""

    def free(self) -> None:
        super().free()
        self.replay = None

    @property
    def is_ready(self) -> bool:
        if not self.has_read or (text := self.text).is_final:
            return True
        if (steady := text.steady) <= self.read:
            return False
        if (opener := self.opener) and not answer_start(text.so_far, opener):
            return False
        begun = self.replay.review.open if self.replay else 0
        return steady - self.read >= WORTH_A_PASS or bool(
            sentence_starts(text.so_far[:steady], begun)[1:]
        )

    def step(self, pasts: Pasts) -> None:
        if not self.has_read:
            return self.read_prompt(pasts)
        text = self.text
        self.check_characters(len(text.so_far))
        placed = self.encoder.exchange(self.conversation, text.so_far)
        check_fits(self.model, len(placed.prompt), len(placed.ids))
        self.positions = max(self.positions, len(placed.prompt) + len(placed.ids))
        if not (self.replay and self.replay.leads_to(placed)):
            self.replay = _Replay(self, placed, pasts)
        review, scores = self.replay.review, self.replay.scores
        count = bisect_right(placed.ends, text.steady)
        self.replay.extend(placed, min(count, len(scores) + PIECE))

        is_done = text.is_final and len(scores) == count
        self.read = text.steady if len(scores) >= count else self.read
        end = placed.ends[len(scores) - 1] if scores else 0
        for claim in review.settle(text.so_far[:end], final=is_done):
            if claim.start >= self.told:
                self.told = claim.end
                self.emit(claim)
        if is_done:
            self.is_over = True
            self.emit(Checked(review.score(scores), review.claims))
        return None
