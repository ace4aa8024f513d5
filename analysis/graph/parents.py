"""The best parents of a node among those that may precede it, by penalised likelihood."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from analysis.graph.data import GraphData

# The order search asks about hundreds of thousands of sets, so they are bits of an integer.
NodeSet = int


def node_set(nodes: Iterable[int]) -> NodeSet:
    return sum(1 << node for node in nodes)


def members(nodes: NodeSet) -> list[int]:
    return [node for node in range(nodes.bit_length()) if nodes >> node & 1]


class Family(NamedTuple):
    parents: NodeSet
    score: float  # twice the log-likelihood, less the threshold for each parent


# An order that puts a required parent after its child must lose to any that does not.
_BROKEN_RULE = Family(0, -1e9)


class _Options(NamedTuple):
    score: float
    additions: list[NodeSet]  # those that raise the score, best first
    removal: NodeSet  # the one that raises it most, or the empty set


class ParentFinder:
    """Greedy growing and shrinking of one node's parents, under a linear Gaussian score."""

    def __init__(self, data: GraphData, target: int) -> None:
        self._data, self._target, self._allowed = data, target, data.allowed[:, target]
        self._is_required = data.required[:, target]
        self._required = node_set(np.flatnonzero(self._is_required).tolist())
        self._options: dict[NodeSet, _Options] = {}
        self._families: dict[NodeSet, Family] = {}

    def best(self, available: NodeSet) -> Family:
        if available not in self._families:
            self._families[available] = self._climb(available)
        return self._families[available]

    def _climb(self, available: NodeSet) -> Family:
        parents = self._required
        if parents & ~available:
            return _BROKEN_RULE
        while True:
            options = self._options.get(parents) or self._explore(parents)
            for addition in options.additions:
                if addition & available:
                    parents |= addition
                    break
            else:
                if not options.removal:
                    return Family(parents, options.score)
                parents ^= options.removal

    def _explore(self, parents: NodeSet) -> _Options:
        """Score a set of parents and every set one step away from it."""
        data, target, given = self._data, self._target, np.array(members(parents), dtype=np.intp)
        cross = data.moments.take(given, axis=0)
        inverse = np.linalg.inv(cross.take(given, axis=1))
        fitted = inverse @ cross
        variances = data.moments.diagonal() - (cross * fitted).sum(axis=0)
        covariances = data.moments[target] - cross[:, target] @ fitted
        noise = variances[target]
        # An edge pays when it shrinks the noise by this factor. The margin on either side keeps
        # rounding from adding and removing one parent for ever.
        break_even = math.exp(data.threshold / data.degrees_of_freedom)

        variances[given] = np.inf
        gains = covariances**2 / variances * self._allowed
        [paying] = (gains > noise * (1 - 1 / break_even) * 1.001).nonzero()
        additions = [1 << node for node in paying[(-gains[paying]).argsort()].tolist()]

        removal = 0
        if parents:
            losses = fitted[:, target] ** 2 / inverse.diagonal()
            losses[self._is_required[given]] = np.inf
            if losses[weakest := losses.argmin()] < noise * (break_even - 1) * 0.999:
                removal = 1 << int(given[weakest])
        score = -data.degrees_of_freedom * math.log(noise) - data.threshold * len(given)
        self._options[parents] = _Options(score, additions, removal)
        return self._options[parents]
