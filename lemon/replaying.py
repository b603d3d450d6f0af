"""Reports on answers and prompts that are already written."""

from collections.abc import Callable
from functools import partial

from transformers import PreTrainedModel

from lemon.attention.replay import Exchange
from lemon.attention.starts import replay_logs
from lemon.claims.review import Review
from lemon.guarding.turns import Turns
from lemon.guarding.verdict import Unanswered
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

    def report(index: int, nodes: list[Node]) -> Report:
        exchange, text, ends, start = prepared[index]
        scores = [0.0] * (unscored := len(ends) - len(nodes)) + [node[0] for node in nodes]
        places = zip([0, *ends], ends, scores, strict=False)
        tokens = [Span(low, high, text[low:high], score) for low, high, score in places]
        review = Review(scorer, partial(encoder.passages, exchange.prompt))
        review.add(start, ends[unscored:], nodes)
        verdict = review.settle(text), review.score(scores), scorer.calibration.threshold
        return Report.of(tokens, *verdict, answer_start=start)

    prepared = inputs.map(prepare, answered=True)
    return _reports(model, scorer, [exchange for exchange, *_ in prepared], report)


def risk_reports(
    model: PreTrainedModel, encoder: Encoder, scorer: Scorer, inputs: Inputs
) -> list[Report]:
    def prepare(conversation: Conversation, _: str) -> Unanswered:
        ids, boundary = encoder.split(conversation)
        check_fits(model, len(ids), 1)
        return Unanswered(conversation, Turns.of(encoder, ids, boundary))

    def report(index: int, nodes: list[Node]) -> Report:
        verdict, threshold = prompts[index].verdict(scorer, nodes), scorer.calibration.threshold
        return Report("", verdict.risk, [], [], threshold, **verdict._asdict())

    prompts = inputs.map(prepare, answered=False)
    return _reports(model, scorer, [prompt.turns.exchange for prompt in prompts], report)


def _reports(
    model: PreTrainedModel,
    scorer: Scorer,
    exchanges: list[Exchange],
    report: Callable[[int, list[Node]], Report],
) -> list[Report]:
    """Each is made as soon as its exchange is replayed, because nodes take far more memory."""
    places = [index for index, exchange in enumerate(exchanges) if exchange.nodes]
    chosen = [exchanges[index] for index in places]
    graphs = replay_logs(model, chosen, scorer.layers, scorer.reads_edges, scorer.direction)
    made = {places[i]: report(places[i], scorer.nodes(graph)[0]) for i, graph in graphs}
    return [made.get(index) or report(index, []) for index in range(len(exchanges))]
