"""Which edges can exist at all, and which the user forbids or requires."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from analysis.study import OUTCOMES, Bools, Floats

Tier = Literal["intention", "feature", "metric"]
TIERS: tuple[Tier, ...] = ("intention", "feature", "metric")
Pair = tuple[str, str]  # the names of a source and a target

_SAME_THING = 0.8  # correlation of two metrics within problems


@dataclass(frozen=True)
class Node:
    name: str
    tier: Tier
    label: str
    factor: str | None = None  # of an intention


@dataclass(frozen=True)
class EdgeRules:
    forbidden: tuple[Pair, ...] = ()
    required: tuple[Pair, ...] = ()

    @property
    def names(self) -> set[str]:
        return {name for pair in self.forbidden + self.required for name in pair}


NO_RULES = EdgeRules()


def why_impossible(source: Node, target: Node) -> str | None:
    if source == target:
        return "nothing causes itself"
    if target.tier == "intention":
        return "levels are assigned, so nothing causes them"
    if TIERS.index(source.tier) > TIERS.index(target.tier):
        return "the prompt comes before the code, so a metric cannot cause a feature"
    if source.tier == "metric" and source.name in OUTCOMES and target.name in OUTCOMES:
        return "these two are tied by arithmetic, and an edge between them would hide their causes"
    return None


def edge_masks(nodes: Sequence[Node], columns: Floats, rules: EdgeRules) -> tuple[Bools, Bools]:
    """Mark the allowed and the required edges, given each node's column of unit length."""
    possible = np.array([not why_impossible(a, b) for a in nodes for b in nodes], dtype=np.bool_)
    possible = possible.reshape(len(nodes), len(nodes))
    # Two measures of one thing explain each other so well that they hide their real causes.
    metrics = [i for i, node in enumerate(nodes) if node.tier == "metric"]
    alike = np.abs(columns[:, metrics].T @ columns[:, metrics]) >= _SAME_THING
    is_outcome = alike[:, [nodes[i].name in OUTCOMES for i in metrics]].any(axis=1)
    possible[np.ix_(metrics, metrics)] &= ~alike & ~np.outer(is_outcome, is_outcome)
    required = _marked(nodes, rules.required)
    return possible & ~_marked(nodes, rules.forbidden) & ~required.T | required, required


def _marked(nodes: Sequence[Node], pairs: Sequence[Pair]) -> Bools:
    places = {node.name: i for i, node in enumerate(nodes)}
    marks = np.zeros((len(nodes), len(nodes)), dtype=np.bool_)
    for source, target in pairs:
        if source in places and target in places:
            marks[places[source], places[target]] = True
    return marks
