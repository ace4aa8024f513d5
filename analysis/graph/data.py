"""What a graph is learned from, and the clustered test that every edge must pass."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from analysis.study import OUTCOMES, Bools, Floats
from analysis.within import Groups

Tier = Literal["intention", "feature", "metric"]
TIERS: tuple[Tier, ...] = ("intention", "feature", "metric")

NEAR_DUPLICATE = 0.98  # correlation within problems
# Keeps the algebra defined when a resample makes columns constant or collinear.
_RIDGE = 1e-6


@dataclass(frozen=True)
class Node:
    name: str
    tier: Tier
    label: str


@dataclass(frozen=True)
class GraphData:
    """Within-problem deviations, one column of unit length per node, in the order of the tiers."""

    nodes: Sequence[Node]
    columns: Floats
    problems: Groups
    degrees_of_freedom: int
    # The chi-square that an edge must exceed: twice its penalty in the log-likelihood.
    threshold: float
    # How often each problem counts: once, except in a bootstrap resample.
    problem_weights: Floats

    @cached_property
    def moments(self) -> Floats:
        """The correlation matrix, which is all that the likelihood needs of the rows."""
        row_weights = np.repeat(self.problem_weights, self.problems.sizes)
        weighted = self.columns * np.sqrt(row_weights)[:, None]
        moments: Floats = weighted.T @ weighted + _RIDGE * np.eye(len(self.nodes))
        return moments

    def tier(self, tier: Tier) -> list[int]:
        return [i for i, node in enumerate(self.nodes) if node.tier == tier]

    def allowed_edges(self) -> Bools:
        """Return which edges may exist, by source and then target."""
        rank = np.array([TIERS.index(node.tier) for node in self.nodes])
        is_outcome = np.array([n.tier == "metric" and n.name in OUTCOMES for n in self.nodes])
        allowed: Bools = (rank[:, None] <= rank) & (rank > 0)
        # Two measures of one thing explain each other so well that they hide their real causes.
        allowed &= ~np.outer(is_outcome, is_outcome)
        allowed &= (np.abs(self.moments) < NEAR_DUPLICATE) | (rank[:, None] != rank)
        return allowed

    def coefficients(self, target: int, parents: Sequence[int]) -> Floats:
        among_parents = self.moments[np.ix_(parents, parents)]
        return np.asarray(np.linalg.solve(among_parents, self.moments[parents, target]))

    def clustered_statistics(self, target: int, parents: Sequence[int]) -> Floats:
        """Return a chi-square for each parent given the others, with problems as the units.

        The likelihood takes rows to be independent, and overstates the evidence when an effect
        differs between problems. This score test cannot exceed the number of problems that agree.
        """
        inverse = np.linalg.inv(self.moments[np.ix_(parents, parents)])
        coefficients = inverse @ self.moments[parents, target]
        columns = self.columns[:, parents]
        own_parts = columns @ (inverse / inverse.diagonal())
        residual = self.columns[:, target] - columns @ coefficients
        scores = self.problems.sums(own_parts * (residual[:, None] + own_parts * coefficients))
        variances = np.maximum(self.problem_weights @ scores**2, np.finfo(np.float64).tiny)
        statistics: Floats = (self.problem_weights @ scores) ** 2 / variances
        return statistics


def edge_threshold(degrees_of_freedom: int, n_nodes: int) -> float:
    """Return twice BIC's price for an edge, or more where chance has many pairs to choose from."""
    return 2 * math.log(max(degrees_of_freedom, n_nodes * (n_nodes - 1) / 2))
