"""What a graph is learned from, and the clustered test that every edge must pass."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from analysis.graph.rules import Node, Tier
from analysis.study import Bools, Floats
from analysis.within import Groups

NEAR_DUPLICATE = 0.98  # correlation within problems
STAND_IN = 0.9  # the correlation at which a feature of the graph speaks for one outside it
# Keeps the algebra defined when a resample makes columns constant or collinear.
_RIDGE = 1e-6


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
    allowed: Bools  # the edges that may exist, by source and then target
    required: Bools

    @cached_property
    def moments(self) -> Floats:
        """The correlation matrix, which is all that the likelihood needs of the rows."""
        row_weights = np.repeat(self.problem_weights, self.problems.sizes)
        weighted = self.columns * np.sqrt(row_weights)[:, None]
        moments: Floats = weighted.T @ weighted + _RIDGE * np.eye(len(self.nodes))
        return moments

    @cached_property
    def places(self) -> dict[str, int]:
        return {node.name: i for i, node in enumerate(self.nodes)}

    def tier(self, tier: Tier) -> list[int]:
        return [i for i, node in enumerate(self.nodes) if node.tier == tier]

    def only(self, kept: Sequence[int]) -> Self:
        return replace(
            self,
            nodes=[self.nodes[i] for i in kept],
            columns=np.asfortranarray(self.columns[:, kept]),
            allowed=self.allowed[np.ix_(kept, kept)],
            required=self.required[np.ix_(kept, kept)],
        )

    def with_features(self, features: Sequence[int]) -> Self:
        return self.only(self.tier("intention") + sorted(features) + self.tier("metric"))

    def resampled(self, rng: np.random.Generator) -> Self:
        count = len(self.problems)
        draws = np.bincount(rng.integers(count, size=count), minlength=count)
        return replace(self, problem_weights=draws.astype(np.float64))

    def drawn(self) -> Self:
        """Drop the problems that a resample did not draw: over a third, and they count for none."""
        is_drawn, problems = self.problem_weights > 0, self.problems
        rows = np.repeat(is_drawn, problems.sizes)
        return replace(
            self,
            columns=self.columns.T.compress(rows, axis=1).T,
            problems=Groups(np.repeat(problems.labels, problems.sizes)[rows]),
            problem_weights=self.problem_weights[is_drawn],
        )

    def coefficients(self, target: int, parents: Sequence[int]) -> Floats:
        among_parents = self.moments[np.ix_(parents, parents)]
        return np.asarray(np.linalg.solve(among_parents, self.moments[parents, target]))

    def clustered_statistics(self, target: int, tested: list[int], given: list[int]) -> Floats:
        """Return a chi-square for each tested parent given all others, with problems as the units.

        The likelihood takes rows to be independent, and overstates the evidence when an effect
        differs between problems. This score test cannot exceed the number of problems that agree.
        """
        parents, count = tested + given, len(tested)
        inverse = np.linalg.inv(self.moments[np.ix_(parents, parents)])
        coefficients = inverse @ self.moments[parents, target]
        columns = self.columns.T[parents]
        own_parts = (inverse[:count] / inverse.diagonal()[:count, None]) @ columns
        residual = self.columns[:, target] - coefficients @ columns
        products = own_parts * (residual + own_parts * coefficients[:count, None])
        scores = self.problems.sums(products.T)
        variances = np.maximum(self.problem_weights @ scores**2, np.finfo(np.float64).tiny)
        statistics: Floats = (self.problem_weights @ scores) ** 2 / variances
        return statistics


def edge_threshold(degrees_of_freedom: int, n_nodes: int) -> float:
    """Return twice BIC's price for an edge, or more where chance has many pairs to choose from."""
    return 2 * math.log(max(degrees_of_freedom, n_nodes * (n_nodes - 1) / 2))
