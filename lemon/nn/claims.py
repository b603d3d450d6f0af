"""The network of `lemon-claims`."""

from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from lemon.attention.features import columns
from lemon.attention.graph import Graph
from lemon.attention.levels import token_levels
from lemon.claims.kinds import KINDS
from lemon.claims.worded import Worded
from lemon.claims.wording import WORDING
from lemon.nn.ablation import ablate_graph
from lemon.nn.cache import Cache
from lemon.nn.config import NetworkConfig
from lemon.nn.readout import Projection
from lemon.nn.signature import SignatureNetwork
from lemon.nn.words import CommonWords, WordMixer, logsumexp_by, max_by, mean_by

PRIOR = -3.0
"""Added to each logit, so that training starts from errors being rare."""


class Words(NamedTuple):
    """The fields of `Worded` that a network reads, for any number of claims."""

    wording: Float[Tensor, "word word_feature"]
    hashes: Int[Tensor, " word"]
    claim: Int[Tensor, " word"]
    links: Int[Tensor, "link 2"]

    @classmethod
    def of(cls, worded: Worded, device: torch.device | None = None) -> "Words":
        return cls(*(torch.as_tensor(getattr(worded, x), device=device) for x in cls._fields))


class Verdicts(NamedTuple):
    """Logits of each kind of error, against there being none."""

    words: Float[Tensor, "word kind"]
    claims: Float[Tensor, "claim kind"]

    @classmethod
    def of(cls, outputs: Float[Tensor, "word output"], claim: Int[Tensor, " word"]) -> "Verdicts":
        """Each word has its own logits, and as many votes, whose odds add up to its claim's."""
        words, votes = (outputs + PRIOR).chunk(2, dim=-1)
        return cls(words, logsumexp_by(votes - 1, claim))


class TextNetwork(nn.Module):
    """Judges claims by their wording alone, so it can learn from texts that no LLM has read."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.columns = columns(WORDING, config.wording, "this release of LEMON")
        self.common = CommonWords(config.common_words) if config.common_words else None
        inputs = len(config.wording) + CommonWords.WIDTH * bool(self.common)
        self.mixer = WordMixer(inputs, config.word_width, 2 * len(KINDS), depth=2)

    def forward(self, words: Words) -> Float[Tensor, "word output"]:
        x = words.wording[:, self.columns]
        if self.common:
            x = torch.cat([x, self.common(words.hashes)], dim=-1)
        return self.mixer(3 * x, words.claim)


class ClaimNetwork(SignatureNetwork):
    """A signature network with a logit for each kind of error, and a second look at each claim.

    That second look adds a correction, from what the LLM did at each word, to the text network's.
    """

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config, outputs=len(KINDS))
        self.text, outputs = TextNetwork(config), 2 * len(KINDS)
        self.levels = len(KINDS) + len(config.features.tokens)
        self.width = self.levels + config.token_width * config.revises_states
        means = config.token_width if config.revises_states else self.levels
        inputs = self.levels + means + outputs + len(config.wording)
        self.reviser = WordMixer(inputs, config.word_width // 2, outputs, depth=1)
        self.trust = nn.Parameter(torch.ones(outputs))
        for parameter in self.reviser.out.parameters():
            nn.init.zeros_(parameter)

    def forward(
        self, projection: Projection, graph: Graph, cache: Cache | None = None
    ) -> Float[Tensor, "batch token width"]:
        """Each token's logits, which are causal, and after them all else that `revise` reads."""
        graph = ablate_graph(graph, self.config)
        state = self.states(projection, graph, cache or Cache())
        outputs = [self.head(state) + PRIOR, token_levels(graph)]
        return torch.cat([*outputs, state] if self.config.revises_states else outputs, dim=-1)

    def revise(
        self, tokens: Float[Tensor, "token width"], words: Words, hidden: Tensor | None = None
    ) -> Verdicts:
        """In training, the text network's view of the `hidden` words is withheld."""
        text, wording = self.text(words), words.wording[:, self.text.columns]
        if hidden is not None:
            text = text.masked_fill(hidden[:, None], 0)
        if self.config.without == "wording":
            text, wording = torch.zeros_like(text), torch.zeros_like(wording)
        word, token = words.links.T
        levels, state = tokens[token].tensor_split([self.levels], dim=-1)
        means = mean_by(state if self.config.revises_states else levels, word)
        x = torch.cat([max_by(levels, word), means, text / 2, wording], dim=-1)
        return Verdicts.of(self.trust * text + self.reviser(x, words.claim), words.claim)
