"""Reports on answers and prompts that are already written."""

from functools import partial

from transformers import PreTrainedModel

from lemon.attention.batching import replay_many
from lemon.attention.replay import Exchange
from lemon.claims.review import Review
from lemon.inputs import Inputs
from lemon.llm.context import check_fits
from lemon.llm.conversation import Conversation
from lemon.llm.encoder import Encoder
from lemon.report import Report, Span
from lemon.scorer import Node, Scorer


def answer_reports(
    model: PreTrainedModel, encoder: Encoder, scorer: Scorer, inputs: Inputs
) -> list[Report]:
    def prepare(conversation: Conversation, text: str) -> tuple[Exchange, str, list[int], int]:
        prompt, ids, ends, start = encoder.exchange(conversation, text)
        if ids:
            check_fits(model, len(prompt), len(ids))
        return Exchange(prompt, ids), text, encoder.response(text[:start]).ends + ends, start

    prepared, reports = inputs.map(prepare, answered=True), []
    threshold = scorer.calibration.threshold
    scored = iter(_nodes(model, scorer, [exchange for exchange, *_ in prepared if exchange.nodes]))
    for exchange, text, ends, start in prepared:
        nodes, unscored = next(scored) if exchange.nodes else [], len(ends) - exchange.nodes
        places = zip([0, *ends], ends, [0.0] * unscored + [x[0] for x in nodes], strict=False)
        tokens = [Span(low, high, text[low:high], score) for low, high, score in places]
        review = Review(scorer, partial(encoder.passages, exchange.prompt))
        review.add(start, ends[unscored:], nodes)
        verdict = review.settle(text), review.score(t.score for t in tokens), threshold
        reports.append(Report.of(tokens, *verdict, answer_start=start))
    return reports


def risk_reports(
    model: PreTrainedModel, encoder: Encoder, scorer: Scorer, inputs: Inputs
) -> list[Report]:
    def prepare(conversation: Conversation, _: str) -> Exchange:
        ids, boundary = encoder.split(conversation)
        check_fits(model, len(ids), 1)
        return Exchange.unanswered(ids, boundary)

    risks = (nodes[-1][0] for nodes in _nodes(model, scorer, inputs.map(prepare, answered=False)))
    return [Report("", risk, [], [], scorer.calibration.threshold, risk=risk) for risk in risks]


def _nodes(model: PreTrainedModel, scorer: Scorer, exchanges: list[Exchange]) -> list[list[Node]]:
    graphs = replay_many(model, exchanges, scorer.layers, scorer.reads_edges)
    nodes = {index: scorer.nodes(graph)[0] for index, graph in graphs}
    return [nodes[index] for index in range(len(exchanges))]
