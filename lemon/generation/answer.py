"""Keep an LLM's reasoning out of the scores while it generates.

Reasoning makes no claim, so it scores 0. It also spoils the scores of the answer after it: the LLM
attends to its reasoning in place of the prompt, and is sure of whatever it made up there. So that
answer is replayed without the reasoning, as `score` would replay it.
"""

from typing import NamedTuple

from transformers import PreTrainedModel

from lemon.attention.replay import IncrementalReplayer
from lemon.claims.review import Review
from lemon.llm.channels import Channels
from lemon.llm.conversation import Conversation
from lemon.llm.encoder import Encoder
from lemon.llm.reasoning import blocks_end, may_open
from lemon.nn.cache import Cache
from lemon.scorer import Node, Scorer

CUE_TOKENS = 32
"""More than any mark at the end of a prompt takes."""


class Piece(NamedTuple):
    id: int
    text: str
    node: Node | None
    """None for a token that is no part of the answer."""


class Answer:
    """Finds the answer in one response as its tokens arrive, and gives them their final scores."""

    def __init__(
        self,
        model: PreTrainedModel,
        scorer: Scorer,
        encoder: Encoder,
        conversation: Conversation,
        prompt: list[int],
    ) -> None:
        self.model, self.scorer = model, scorer
        self.encoder, self.conversation = encoder, conversation
        cue = encoder.decode(prompt[-CUE_TOKENS:], specials=True)
        self.channels = Channels(encoder.tokens, cue)
        self.before = self.channels.opener
        """The text that is known not to be the answer."""
        self.waiting: list[Piece] = []
        """Tokens that could still turn out to open a block of reasoning."""
        self.has_begun, self.is_replayed = False, bool(self.before)
        self.replayer: IncrementalReplayer | None = None
        self.cache, self.prompt = Cache(), prompt
        self.review = Review(scorer, lambda: encoder.passages(self.prompt))

    @property
    def is_reasoning(self) -> bool:
        return self.is_replayed and not self.has_begun

    def feed(self, pieces: list[Piece]) -> list[Piece]:
        """Take tokens with their live scores, and return those whose scores are now known."""
        ready = []
        for piece in pieces:
            text = self.channels.shown(piece.id, piece.text)
            self.waiting.append(Piece(piece.id, text or "", None if text is None else piece.node))
            if not self.has_begun:
                self.is_replayed |= text is None
                ready += self._find_start()
        return ready + (self.flush() if self.has_begun else [])

    def flush(self) -> list[Piece]:
        """All the tokens that wait, as part of the answer."""
        pieces, self.waiting = self.waiting, []
        said = [piece for piece in pieces if piece.node]
        if self.is_replayed and not self.has_begun and not any(piece.text for piece in said):
            return [piece._replace(node=None) for piece in pieces]
        if not self.is_replayed:
            return pieces
        nodes = iter(self._replayed(said))
        return [piece._replace(node=piece.node and next(nodes)) for piece in pieces]

    def _find_start(self) -> list[Piece]:
        if not self.waiting[-1].text:  # Part of a character, or markup.
            self.has_begun = not self.is_replayed
            return []
        text = self.before + "".join(piece.text for piece in self.waiting)
        if (end := blocks_end(text)) == len(text):
            reasoning, self.waiting = self.waiting, []
            self.before, self.is_replayed = text, True
            return [piece._replace(node=None) for piece in reasoning]
        self.is_replayed |= end > 0
        self.has_begun = not may_open(text[end:])
        return self.flush() if self.has_begun and self.is_replayed else []

    def _replayed(self, pieces: list[Piece]) -> list[Node]:
        ids = [piece.id for piece in pieces]
        if ids and not self.replayer:
            # The first tokens are spelled anew, as they may hold the end of the reasoning.
            text = self.before + "".join(piece.text for piece in pieces)
            placed = self.encoder.exchange(self.conversation, text[blocks_end(text) :])
            self.replayer = IncrementalReplayer(
                self.model, placed.prompt, self.scorer.layers, self.scorer.reads_edges
            )
            ids, self.prompt = placed.ids or ids, placed.prompt
        if not (ids and self.replayer):
            return []
        [nodes] = self.scorer.nodes(self.replayer.extend(ids), self.cache)
        return nodes if len(nodes) == len(pieces) else [max(nodes)] * len(pieces)
