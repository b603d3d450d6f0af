"""Give a team's faithful rows rule-labelled twins that are wrong."""

from pipeline.datasets.dice import Dice
from pipeline.datasets.edits.logs import Log, claims_of, variants
from pipeline.datasets.edits.texts import common_words
from pipeline.datasets.words import Language
from pipeline.local.rows import Labelled

STRANGERS = 20
"""How many other rows offer a sentence for each row to gain."""


def with_errors(rows: list[Labelled], language: Language) -> list[Labelled]:
    """Each row, and after it those that were made of it. All keep its source and its task."""
    logs = [Log(row.conversation, row.response or "", language) for row in rows]
    common = common_words([log.source for log in logs])
    said = [claim.text for log in logs for claim in claims_of(log)]
    result = []
    for index, (row, log) in enumerate(zip(rows, logs, strict=True)):
        dice = Dice(f"{row.source}/{index}")
        strangers = [dice.one(str(n), said) for n in range(STRANGERS if said else 0)]
        result.append(row)
        for new, spans in variants(log, common, strangers, dice):
            edited = row._replace(conversation=new.conversation, response=new.response)
            result.append(edited._replace(wrong=bool(spans), spans=spans))
    return result
