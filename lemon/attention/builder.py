"""Summarise attention rows as graph nodes. Extraction, replay and generation all end here."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.nn.functional import pad

from lemon.attention.features import PROMPT_FEATURES
from lemon.attention.graph import Graph
from lemon.attention.rows import AttentionCall, attention_rows

BLOCK = 256
"""The most nodes to build at once: it bounds the rows and logits that are held."""
EDGES_PER_HEAD = 2
MIN_EDGE_WEIGHT = 0.05
MIN_LOG_PROB = -60.0
STRETCH = 64
"""`_peak` first finds the best run of this many positions."""


class RowSummary(NamedTuple):
    """The per-head fields of a `Graph`, for one or more layers."""

    heads: Float[Tensor, "batch token layer head head_feature"]
    edge_weight: Float[Tensor, "batch token layer head edge"]
    edge_lag: Int[Tensor, "batch token layer head edge"]
    focus: Int[Tensor, "batch token layer head place"]


class NodeBuilder:
    """Builds the nodes of the last `count` tokens of `ids`.

    The row that predicted the token at position p is that of position p - 1, the current token.
    Sequences are left-padded: each prompt runs from its `first` position to `prompt_length`.
    Without `edges`, the graph's edge axis is empty.
    """

    def __init__(
        self,
        ids: Int[Tensor, "batch position"],
        first: Int[Tensor, " batch"],
        prompt_length: int,
        count: int,
        edges: bool = True,
    ) -> None:
        self.prompt_length, self.edges, self.length = prompt_length, edges, ids.shape[1] - 1
        self.emitted = ids[:, -count:]
        self.first = first[:, None, None]
        position = torch.arange(ids.shape[1] - 1, device=ids.device)
        self.current = position[-count:, None]

        prompt = (position > self.first) & (position < prompt_length)
        real = torch.arange(ids.shape[1], device=ids.device) >= first[:, None]
        history = pad(ids.where(real, -1), (2, 0), value=-1)

        def holds(back: int, shift: int) -> Bool[Tensor, "batch token position"]:
            """Whether the token `back` before the emitted one is `shift` before each position."""
            end = history.shape[1]
            wanted = history[:, end - back - count : end - back, None]
            return prompt & (history[:, None, 2 - shift : end - 1 - shift] == wanted)

        emitted, following = holds(0, 0), holds(1, 1)
        self.prompt_ids, self.no_rival = ids[:, None, :-1], emitted | ~prompt
        bigram = emitted & following
        self.ngrams = torch.stack([emitted, bigram, bigram & holds(2, 2)], dim=2).any(-1)
        regions = (  # In the order of HEAD_FEATURES.
            position == self.current,
            position == self.current - 1,
            position == self.first,
            prompt,
            emitted,
            holds(1, 0),
            following,
        )
        self.regions = torch.stack(torch.broadcast_tensors(*regions), dim=2).float()

    def read(self, calls: Sequence[AttentionCall]) -> list[RowSummary]:
        """Summarise some layers' calls, whose queries are those of this builder's nodes."""
        count, device = self.emitted.shape[1], self.emitted.device
        # One token takes all layers at once: between the LLM's operations, small ones run cold.
        groups = [calls] if count == 1 else [[call] for call in calls]
        with torch.autocast(device.type, enabled=False):
            return [self.summarise(attention_rows(g, self.length, device)) for g in groups]

    def summarise(self, rows: Float[Tensor, "batch layer head token position"]) -> RowSummary:
        """Reduce each row to a few numbers. Overwrites `rows`."""
        grid = rows.shape[1:3]
        rows = rows.flatten(1, 2).transpose(1, 2)
        masses = (self.regions @ rows.mT).mT

        rows.scatter_(-1, self.first[..., None].expand(*rows.shape[:3], 1), 0.0)
        prompt, response = rows[..., : self.prompt_length], rows[..., self.prompt_length :]
        peak, place = _peak(prompt)
        focus = (place - self.first[..., None]).clamp_(min=0).unflatten(2, grid)
        concentration = prompt.norm(dim=-1, keepdim=True) / (masses[..., 3:4] + 1e-6)
        heads = torch.cat([masses, peak, concentration], dim=-1)
        if not self.edges:
            heads = heads.unflatten(2, grid)
            return RowSummary(heads, heads[..., :0], focus[..., :0], focus)

        if response.shape[-1] < EDGES_PER_HEAD:
            response = pad(response, (0, EDGES_PER_HEAD))
        weight, source = response.topk(EDGES_PER_HEAD)
        lag = self.current[..., None] + 1 - self.prompt_length - source
        kept = weight >= MIN_EDGE_WEIGHT
        heads, weight, lag = (x.unflatten(2, grid) for x in (heads, weight * kept, lag * kept))
        return RowSummary(heads, weight, lag, focus)

    def build(
        self, layers: Sequence[RowSummary], logits: Float[Tensor, "batch last vocabulary"]
    ) -> Graph:
        """Join the layers' summaries, and add the LLM's confidence from its raw `logits`.

        They are those of the last tokens. Any before them get a confidence of 0.
        """
        unknown = self.emitted.shape[1] - logits.shape[1]
        logits = logits.to(self.emitted.device, torch.float32)
        probs = logits.softmax(-1)
        likeliest = probs.amax(-1, keepdim=True).log()
        log_sum = logits.amax(-1, keepdim=True) - likeliest
        entropy = log_sum - probs.mul_(logits).nansum(-1, keepdim=True)
        # An LLM may read tokens, such as an image's, that it cannot write.
        ids = self.prompt_ids.clamp(max=logits.shape[2] - 1).expand(-1, logits.shape[1], -1)
        rivals = logits.gather(-1, ids).masked_fill_(self.no_rival[:, unknown:], -torch.inf)
        log_prob, rival = (
            (chosen - log_sum).clamp_(min=MIN_LOG_PROB)
            for chosen in (
                logits.gather(-1, self.emitted[:, unknown:, None]),
                rivals.amax(-1, keepdim=True),
            )
        )
        confidence = torch.cat([log_prob, entropy, likeliest, rival], dim=-1)
        tokens = torch.cat([pad(confidence, (0, 0, unknown, 0)), self.ngrams], dim=-1)
        heads, weight, lag, focus = (torch.cat(x, dim=2) for x in zip(*layers, strict=True))
        return Graph(heads, weight, lag, focus, pad(tokens, (0, len(PROMPT_FEATURES))))


def _peak(
    rows: Float[Tensor, "*batch position"],
) -> tuple[Float[Tensor, "*batch 1"], Int[Tensor, "*batch 1"]]:
    """`rows.max(-1, keepdim=True)`, which a CPU computes 14 times more slowly than `amax`."""
    length = rows.shape[-1]
    if length <= 4 * STRETCH:
        return rows.max(-1, keepdim=True)
    start = rows.unfold(-1, STRETCH, STRETCH).amax(-1).argmax(-1, keepdim=True) * STRETCH
    # The last stretch covers what is left over after the whole ones.
    starts = pad(start, (0, 1), value=length - STRETCH)
    places = (starts[..., None] + torch.arange(STRETCH, device=rows.device)).flatten(-2)
    peak, best = rows.gather(-1, places).max(-1, keepdim=True)
    return peak, places.gather(-1, best)
