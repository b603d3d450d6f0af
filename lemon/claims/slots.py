"""What a prompt has where a claim has another word. docs/method.md defines each feature."""

from itertools import pairwise

import numpy as np

from lemon.claims.lexicon import sense

SENSE = ("numeral", "unit", "meant", "meant_pair")
SLOT = (*SENSE, "ousts_kin", "ousts_capital", "ousts_one", "capitals")


class Slots:
    def __init__(self, words: list[str], capitals: list[bool]) -> None:
        """The keys of the prompt's words, and which have a capital inside their sentence."""
        self.senses, self.capitals = list(map(sense, words)), capitals
        self.meant, self.pairs = set(self.senses), set(pairwise(self.senses))
        self.capital_share = sum(capitals) / (len(capitals) + 1)

    def describe(self, words: list[str], anchors: dict[int, int]) -> np.ndarray:
        """Shape (word, SLOT). `anchors` has the prompt's place for each word that has one."""
        senses, rows = list(map(sense, words)), []
        said = set(senses)
        for index, own in enumerate(senses):
            sides = [anchors[index + step] - step for step in (-1, 1) if index + step in anchors]
            ousted = [x for x in sides if 0 <= x < len(self.senses) and self.senses[x] not in said]
            rows.append(
                (  # In the order of SLOT.
                    *(own.kind == "number", own.kind == "unit", own in self.meant),
                    index > 0 and (senses[index - 1], own) in self.pairs,
                    any(self.senses[place].kind == own.kind is not None for place in ousted),
                    any(self.capitals[place] for place in ousted),
                    len(ousted) > len(set(ousted)),
                    2 * self.capital_share,
                )
            )
        return np.array(rows, np.float32)
