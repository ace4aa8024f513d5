"""Search over the order of one tier's nodes; an order fixes the graph, and keeps it acyclic.

Each move takes a node to its best place, as in BOSS (Andrews et al., 2023). Unlike there, earlier
tiers always come first, some edges are forbidden, and edges must also pass a clustered test.
"""

from collections.abc import Sequence
from itertools import accumulate
from operator import or_

from analysis.graph.data import GraphData
from analysis.graph.parents import NodeSet, ParentFinder, members, node_set
from analysis.study import Bools

_MIN_GAIN = 1e-3  # orders that give equivalent graphs differ by rounding alone


class OrderSearch:
    def __init__(self, data: GraphData, tier: Sequence[int], allowed: Bools) -> None:
        self._data = data
        self._earlier_tiers = node_set(range(min(tier)))
        self._finders = {node: ParentFinder(data, node, allowed[:, node]) for node in tier}

    def refine(self, start: Sequence[int]) -> list[int]:
        """Move nodes until no single move improves the order."""
        order, previous = list(start), None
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

    def edges(self, order: Sequence[int]) -> list[tuple[int, int]]:
        return [
            (parent, node)
            for node, before in zip(order, self._predecessors(order), strict=False)
            for parent in self._supported(node, members(self._finders[node].best(before).parents))
        ]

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

    def _supported(self, node: int, parents: list[int]) -> list[int]:
        """Drop parents, weakest first, until the problems themselves agree on all that remain."""
        while parents:
            statistics = self._data.clustered_statistics(node, parents)
            if statistics.min() > self._data.threshold:
                break
            del parents[statistics.argmin()]
        return parents
