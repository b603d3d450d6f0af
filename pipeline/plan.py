"""Read from DVC which stages `dvc repro` would visit, and which of them have work to do."""

from dataclasses import dataclass

import networkx as nx
from dvc.repo import Repo


@dataclass(frozen=True)
class Step:
    name: str
    """Such as `extract@records-gpt2`."""
    address: str
    """The name with its dvc.yaml, as DVC's commands take it."""
    arguments: list[str]
    """What follows `python -m pipeline`."""
    after: list[str]
    clean: bool
    """Neither the stage nor anything that it depends on has changed."""


def plan() -> list[Step]:
    """Each step comes after those that it waits for."""
    with Repo() as repo, repo.lock:
        graph = repo.index.graph  # An edge leads from a stage to one that it depends on.
        roots = list(repo.stage.collect("dvc.yaml"))
        needed = graph.subgraph({*roots}.union(*(nx.descendants(graph, root) for root in roots)))
        steps: dict[str, Step] = {}
        for stage in reversed(list(nx.lexicographical_topological_sort(needed, key=str))):
            after = [other.name for other in needed.successors(stage)]
            # `check` runs on any change of params.yaml, but its output is always the same.
            clean = (
                all(steps[name].clean or name == "check" for name in after) and not stage.changed()
            )
            steps[stage.name] = Step(
                stage.name, stage.addressing, stage.cmd.split()[3:], after, clean
            )
    return list(steps.values())
