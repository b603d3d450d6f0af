"""What a monitor learns to detect. To add an objective, write its file and list it here."""

from pipeline.config import layout
from pipeline.objectives.base import Objective
from pipeline.objectives.hallucination import HALLUCINATION
from pipeline.objectives.injection import INJECTION
from pipeline.objectives.jailbreak import JAILBREAK

OBJECTIVES: dict[str, Objective] = {
    "hallucination": HALLUCINATION,
    "injection": INJECTION,
    "jailbreak": JAILBREAK,
}


def objective_of(dataset: str) -> Objective:
    """As `check` noted it, so that training and evaluation do not depend on any dataset's code."""
    return OBJECTIVES[(layout.checked(dataset) / "objective").read_text()]
