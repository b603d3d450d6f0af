"""A monitor, set up for one LLM."""

from collections.abc import Callable

import torch
from jaxtyping import Float
from torch import Tensor

from lemon.attention.features import BUILT, Features
from lemon.attention.graph import Graph
from lemon.attention.selection import Selection
from lemon.nn.cache import Cache
from lemon.nn.signature import SignatureNetwork
from lemon.trained import TrainedMonitor

WINDOW = 256


class Scorer:
    """Chooses the `layers` to read of an LLM, and scores that LLM's graphs.

    With a signature, they are the layers that the network draws on most. Without, they are
    evenly spaced over its `depth`. Each of the two is only called if it is needed.

    Graphs and the signature come from `source`, which has `features`. The network gets those
    that it was trained on.
    """

    @torch.no_grad()
    def __init__(
        self,
        monitor: TrainedMonitor,
        depth: Callable[[], int],
        signature: Callable[[], Tensor],
        features: Features = BUILT,
        source: str = "this release of LEMON",
    ) -> None:
        network, self.calibration = monitor.network, monitor.calibration
        self.selection = Selection(features, network.config.features, source)
        self.reads_edges = not isinstance(network, SignatureNetwork)
        self.forward: Callable[[Graph, Cache], Tensor] = network
        layers = (
            depth() if self.reads_edges else len(whole := self.selection.signature(signature()))
        )
        count = min(layers, monitor.max_layers or layers)
        self.layers = [int((index + 0.5) * layers / count) for index in range(count)]
        if isinstance(network, SignatureNetwork):
            with torch.autocast(whole.device.type, enabled=False):
                shares = network.layer_shares(whole[None])[0]
                self.layers = sorted(shares.topk(count).indices.tolist())
                self.forward = network.bind(whole[None, self.layers])

    @torch.no_grad()
    def logits(self, graph: Graph, cache: Cache | None = None) -> Float[Tensor, "batch token"]:
        """`graph` has all of the LLM's layers, or only `layers`."""
        if graph.heads.shape[2] > len(self.layers):
            graph = graph.map_heads(lambda tensor: tensor[:, :, self.layers])
        graph = self.selection.graph(graph)
        # In windows, which bound the transformer's token-by-token bias.
        cache, starts = cache or Cache(), range(0, len(graph), WINDOW)
        windows = (graph.window(i, i + WINDOW) for i in starts) if starts[1:] else [graph]
        with torch.autocast(graph.tokens.device.type, enabled=False):
            return torch.cat([self.forward(window, cache) for window in windows], dim=1)

    def scores(self, graph: Graph, cache: Cache | None = None) -> Float[Tensor, "batch token"]:
        slope, intercept = self.calibration.slope, self.calibration.intercept
        return (self.logits(graph, cache) * slope + intercept).sigmoid()
