"""Search over the order of one tier's nodes; an order fixes the graph, and keeps it acyclic.

Each move takes a node to its best place, as in BOSS (Andrews et al., 2023). Unlike there, earlier
tiers always come first, some edges are forbidden, and edges must also pass a clustered test.
"""

from collections.abc import Sequence
from itertools import accumulate
from operator import or_

import numpy as np

from analysis.graph.data import GraphData
from analysis.graph.parents import NodeSet, ParentFinder, members, node_set
from analysis.study import Bools

_MIN_GAIN = 1e-3  # orders that give equivalent graphs differ by rounding alone


class OrderSearch:
    def __init__(self, data: GraphData, tier: Sequence[int]) -> None:
        self._data = data
        self._earlier_tiers = node_set(range(min(tier)))
        self._finders = {node: ParentFinder(data, node) for node in tier}

    def has_choice_of_order(self) -> bool:
        """Say whether any node of the tier is worth having as the parent of another."""
        tier = node_set(self._finders)
        everything = self._earlier_tiers | tier
        return any(finder.best(everything).parents & tier for finder in self._finders.values())

    def refine(self, start: Sequence[int]) -> list[int]:
        """Move nodes until no single move improves the order."""
        order, previous = self._obeying_rules(start), None
        while order != previous:
            previous = order
            for node in previous:
                order = self._move(node, order)
        return order

    def score(self, order: Sequence[int]) -> float:
        return sum(
            self._finders[node].best(before).score
            for node, before in zip(order, self._predecessors(order), strict=False)
        )

    def edges(self, order: Sequence[int]) -> Bools:
        """Mark the edges into this tier, by source and then target."""
        edges = np.zeros_like(self._data.allowed)
        for node, before in zip(order, self._predecessors(order), strict=False):
            edges[self._supported_parents(node, before), node] = True
        return edges

    def _obeying_rules(self, start: Sequence[int]) -> list[int]:
        """Delay each node until its required parents have come."""
        order, rest = [], list(start)
        while rest:
            order.append(rest.pop(self._data.required[rest][:, rest].any(axis=0).argmin()))
        return order

    def _predecessors(self, order: Sequence[int]) -> list[NodeSet]:
        """Return what comes before each place in the order, and before its end."""
        return list(accumulate((1 << node for node in order), or_, initial=self._earlier_tiers))

    def _move(self, node: int, order: list[int]) -> list[int]:
        others = [other for other in order if other != node]
        predecessors = self._predecessors(others)
        # Only differences matter: each node that this one passes can no longer have it as parent.
        passing_costs = [
            self._finders[other].best(before).score
            - self._finders[other].best(before | 1 << node).score
            for other, before in zip(others, predecessors, strict=False)
        ]
        scores = [
            self._finders[node].best(before).score + cost
            for before, cost in zip(
                predecessors, accumulate(passing_costs, initial=0.0), strict=True
            )
        ]
        place = scores.index(max(scores))
        if scores[place] < scores[order.index(node)] + _MIN_GAIN:
            return order
        return [*others[:place], node, *others[place:]]

    def _supported_parents(self, node: int, available: NodeSet) -> list[int]:
        """Bar parents, weakest first, until the problems themselves agree on all that remain.

        A feature that merely tracks the levels is cheaper than an edge from each of them, and
        would take their credit. So every parent but a level is tested with all the levels held.
        """
        data, levels = self._data, self._data.tier("intention")
        passed: list[int] = []  # barring a level often leaves the other parents as they were
        while True:
            parents = members(self._finders[node].best(available).parents)
            optional = [parent for parent in parents if not data.required[parent, node]]
            measured = [parent for parent in optional if parent not in levels]
            assigned = [parent for parent in optional if parent in levels]
            held = {*parents, *levels}
            weakest = None if measured == passed else self._unsupported(node, measured, held)
            if weakest is None:
                passed = measured
                weakest = self._unsupported(node, assigned, {*parents})
            if weakest is None:
                return parents
            available ^= 1 << weakest

    def _unsupported(self, node: int, tested: list[int], held: set[int]) -> int | None:
        """Return the weakest of the tested parents, if it fails the clustered test."""
        if not tested:
            return None
        statistics = self._data.clustered_statistics(node, tested, sorted(held.difference(tested)))
        return tested[statistics.argmin()] if statistics.min() <= self._data.threshold else None
