"""The graph by its definition: loops over whole eager attention maps, on the CPU."""

import copy
from dataclasses import replace

import torch

from lemon.attention.graph import Graph


@torch.no_grad()
def eager(model, ids):
    """The maps as (layer, head, query, key), and the logits."""
    model = copy.deepcopy(model).cpu()
    model.set_attn_implementation("eager")
    output = model(torch.tensor([ids]), output_attentions=True, use_cache=False)
    return torch.cat(output.attentions), output.logits[0]


def graph(model, prompt, response):
    ids, start = prompt + response, len(prompt)
    maps, logits = eager(model, ids)
    context = range(1, start)
    nodes = []
    for p in range(start, len(ids)):
        row, log_probs = maps[:, :, p - 1], logits[p - 1].log_softmax(-1)
        regions = [
            [p - 1],
            [p - 2] if p > 1 else [],
            [0],
            list(context),
            [i for i in context if ids[i] == ids[p]],
            [i for i in context if ids[i] == ids[p - 1]],
            [i for i in context if ids[i - 1] == ids[p - 1]],
        ]
        features = [row[..., region].sum(-1) for region in regions]
        features.append(row[..., 1:start].max(-1).values)
        features.append(row[..., 1:start].square().sum(-1).sqrt() / (features[3] + 1e-6))

        weight, lag = torch.zeros(*row.shape[:2], 2), torch.zeros(*row.shape[:2], 2, dtype=int)
        for layer, heads in enumerate(row.tolist()):
            for head, weights in enumerate(heads):
                edges = sorted(((weights[i], p - i) for i in range(start, p)), reverse=True)
                for slot, edge in enumerate(e for e in edges[:2] if e[0] >= 0.05):
                    weight[layer, head, slot], lag[layer, head, slot] = edge

        copied = [
            any(ids[i + 1 - n : i + 1] == ids[p + 1 - n : p + 1] for i in context if i + 1 >= n)
            for n in (1, 2, 3)
        ]
        entropy = -(log_probs.exp() * log_probs).sum()
        rival = max((log_probs[ids[i]] for i in context if ids[i] != ids[p]), default=-60)
        tokens = torch.tensor([log_probs[ids[p]], entropy, log_probs.max(), rival, *copied])
        tokens = torch.cat([tokens, torch.zeros(4)])  # These are for unanswered prompts.
        focus = 1 + row[..., 1:start].argmax(-1, keepdim=True)
        nodes.append((torch.stack(features, -1), weight, lag, focus, tokens))
    return Graph(*(torch.stack(field)[None] for field in zip(*nodes, strict=True)))


def of_response(graph):
    """With only the features that a network reads by default."""
    return replace(graph, tokens=graph.tokens[..., :7])


def assert_same_graph(actual, expected, tolerance=1e-4):
    actual, expected = (x.map(torch.Tensor.cpu) for x in (actual, expected))
    for ours, theirs in zip(actual.tensors(), expected.tensors(), strict=True):
        if ours is actual.focus:  # Rounding decides between two places with the same weight.
            attends = expected.heads[..., 7:8] > 0
            assert ((ours != theirs) & attends).float().mean() <= 0.02
        else:
            torch.testing.assert_close(ours, theirs, atol=tolerance, rtol=tolerance)
