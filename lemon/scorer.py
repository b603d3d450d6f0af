"""A monitor, set up for one LLM."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from lemon.attention.direction import Direction
from lemon.attention.features import BUILT, Features
from lemon.attention.graph import Graph
from lemon.attention.selection import Selection
from lemon.claims.evidence import Pointers
from lemon.claims.kinds import KINDS
from lemon.claims.worded import Worded
from lemon.errors import finite
from lemon.nn.cache import Cache
from lemon.nn.claims import ClaimNetwork, Words
from lemon.nn.network import Network
from lemon.trained import TrainedMonitor

WINDOW = 256

Node = list[float]
"""A token's score, and after it all that is needed of the token to revise its claim.

From a guard, the chance of success comes after it."""


def listed(nodes: Float[Tensor, "batch token field"]) -> list[list[Node]]:
    rows = nodes.tolist()
    finite([node[0] for row in rows for node in row])
    return rows


class Baseline(NamedTuple):
    """How high the logits of one LLM's faithful answers lie. It is taken off all its logits."""

    tokens: float = 0.0
    claims: float = 0.0


class Scorer:
    """Chooses the `layers` to read of an LLM, and scores that LLM's graphs.

    With a signature, they are the layers that the network draws on most. Without, they are
    evenly spaced over its `depth`. The signature is only called if it is needed.

    Graphs and the signature come from `source`, which has `features`. The network gets those
    that it was trained on. If it `revises` claims or `guards`, it must be given its `baseline`.
    """

    @torch.no_grad()
    def __init__(
        self,
        monitor: TrainedMonitor,
        depth: int,
        signature: Callable[[], Tensor],
        features: Features = BUILT,
        source: str = "this release of LEMON",
    ) -> None:
        self.network, self.calibration = monitor.network, monitor.calibration
        network, self.baseline = self.network, Baseline()
        self.direction: Direction | None = None
        """What a guard's graphs must be built with."""
        self.selection = Selection(features, network.config.features, source)
        self.reads_edges = isinstance(network, Network)
        self.revises, self.guards = network.config.claims, network.config.guard
        self.forward: Callable[[Graph, Cache], Tensor] = network
        count = min(depth, monitor.max_layers or depth)
        self.layers = [int((index + 0.5) * depth / count) for index in range(count)]
        if not isinstance(network, Network):
            whole = self.selection.signature(signature())
            with torch.autocast(whole.device.type, enabled=False):
                shares = network.layer_shares(whole[None])[0]
                self.layers = sorted(shares.topk(count).indices.tolist())
                self.forward = network.bind(whole[None, self.layers])
            if self.revises:
                self.pointers = Pointers(whole[self.layers], network.config.features)

    def logits(self, graph: Graph, cache: Cache | None = None) -> Float[Tensor, "batch token"]:
        """`graph` has all of the LLM's layers, or only `layers`."""
        return self._outputs(graph, cache)[..., 0]

    def scores(self, graph: Graph, cache: Cache | None = None) -> Float[Tensor, "batch token"]:
        return self._scored(self.logits(graph, cache))

    def nodes(self, graph: Graph, cache: Cache | None = None) -> list[list[Node]]:
        """For each batch row. They leave the device in one copy."""
        return listed(self.on_device(graph, cache))

    def on_device(self, graph: Graph, cache: Cache | None) -> Float[Tensor, "batch token field"]:
        """The same `nodes`, without waiting for them."""
        logits, rest = self._outputs(graph, cache).tensor_split([1], dim=-1)
        return torch.cat([self._scored(logits), rest], dim=-1)

    @torch.inference_mode()
    def revise(self, nodes: np.ndarray, worded: Worded) -> tuple[np.ndarray, ...]:
        """Each word's logit, each claim's logit for each kind, and each token's votes."""
        assert isinstance(self.network, ClaimNetwork)
        _, own, votes = np.hsplit(nodes, [1, 1 + self.network.width])
        device = self.network.trust.device
        tokens = torch.as_tensor(own, dtype=torch.float32, device=device)
        with torch.autocast(device.type, enabled=False):
            words, claims = self.network.revise(tokens, Words.of(worded, device))
        shift = self.calibration.claim_intercept - self.baseline.claims
        return *(x.cpu().double().numpy() + shift for x in (words.logsumexp(-1), claims)), votes

    def _scored(self, logits: Tensor) -> Tensor:
        slope, intercept = self.calibration.slope, self.calibration.intercept
        return (logits * slope + (intercept - slope * self.baseline.tokens)).sigmoid()

    @torch.no_grad()
    def _outputs(self, graph: Graph, cache: Cache | None) -> Float[Tensor, "batch token output"]:
        if graph.heads.shape[2] > len(self.layers):
            graph = graph.map_heads(lambda tensor: tensor[:, :, self.layers])
        graph = self.selection.graph(graph)
        # In windows, which bound the transformer's token-by-token bias.
        cache, starts = cache or Cache(), range(0, len(graph), WINDOW)
        is_long = len(starts) > 1 and not self.guards
        windows = (graph.window(i, i + WINDOW) for i in starts) if is_long else [graph]
        with torch.autocast(graph.tokens.device.type, enabled=False):
            outputs = torch.cat([self.forward(window, cache) for window in windows], dim=1)
        if self.guards:
            return torch.stack([outputs[..., 0], outputs[..., 1].sigmoid()], dim=-1)
        if not self.revises:
            return outputs[..., None]
        logits = outputs[..., : len(KINDS)].logsumexp(-1, keepdim=True)
        return torch.cat([logits, outputs, self.pointers(graph)], dim=-1)
