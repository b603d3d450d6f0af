"""What gives the scores in a table's row. To add a method, write its file and list it here."""

from pipeline.methods import baselines
from pipeline.methods.base import Method
from pipeline.methods.baselines.aligned import AlignedLookback
from pipeline.methods.baselines.answered import Answered
from pipeline.methods.baselines.nli import Entailment
from pipeline.methods.charm import CharmMethod
from pipeline.methods.monitors import Lemon, ablations
from pipeline.methods.names import ADAPTED, ANSWERED, CEILING, CONTROL, LIVE, SHIPPED
from pipeline.methods.shipped import Shipped

METHODS: dict[str, Method] = {
    "lemon-claims": Lemon(
        "This project's network scores each token at once, and revises each sentence as it ends.",
        signatures=True,
        claims=True,
    ),
    "lemon-guard": Lemon(
        "This project's network finds injections in a prompt, and says whether they will work.",
        signatures=True,
        guard=True,
    ),
    "lemon-signature": Lemon(
        "A network scores tokens, and weighs the LLM's heads by how they behave on probe texts.",
        signatures=True,
    ),
    "lemon": Lemon("The paper's network passes messages along attention, and pools all heads."),
    "lemon-per-head": Lemon(
        "The paper's other network reads each head's sequence before it pools them.", per_head=True
    ),
    "charm": CharmMethod(),
    SHIPPED: Shipped(),
    "prob": baselines.PROBABILITY,
    "entropy": baselines.ENTROPY,
    "mean-entropy": baselines.MEAN_ENTROPY,
    "nli": Entailment(),
    "position": baselines.POSITION,
    "length": baselines.LENGTH,
    CONTROL: baselines.TEXT_ONLY,
    "lookback": baselines.LOOKBACK,
    "lookback-align": AlignedLookback(),
    "hidden-state": baselines.HIDDEN_STATE,
    CEILING: baselines.SUPERVISED_LOOKBACK,
    "attn-sys": baselines.SYSTEM_ATTENTION,
    "attn-tracker": baselines.TRACKER,
    **{name: Answered(words) for name, words in ANSWERED.items()},
}
for _name, _method in list(METHODS.items()):
    if isinstance(_method, Lemon):
        METHODS |= ablations(_name, _method)


def describe(row: str) -> str:
    """A sentence on any row of a table."""
    if row == LIVE:
        return "The first monitor reads only a few layers, as it does when it is released."
    if row.startswith(ADAPTED):
        count = row.removeprefix(ADAPTED)
        return f"The first monitor is fine-tuned on {count} of the held-out LLM's responses."
    return METHODS[row].description
