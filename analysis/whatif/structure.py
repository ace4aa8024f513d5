"""What a graph says about which features follow when one of them is moved."""

from collections.abc import Collection
from dataclasses import dataclass

from analysis.graph.rules import Pair


@dataclass(frozen=True)
class Structure:
    features: tuple[str, ...]  # those that the graph draws
    edges: frozenset[Pair]  # among them
    undecided: frozenset[Pair]  # links, drawn or not, that may well run either way

    def held(self, feature: str) -> tuple[str, ...]:
        """Return the features that do not follow this one, and so could confound it."""
        return self._unreached(feature, self.edges)

    def held_otherwise(self, feature: str) -> set[tuple[str, ...]]:
        """Return the same were the undecided links all against it, or all in its favour."""
        either_way = self.undecided | {(second, first) for first, second in self.undecided}
        extremes = (self.edges - either_way, self.edges | either_way)
        return {self._unreached(feature, edges) for edges in extremes} - {self.held(feature)}

    def _unreached(self, feature: str, edges: Collection[Pair]) -> tuple[str, ...]:
        reached, frontier = {feature}, {feature}
        while frontier := {target for source, target in edges if source in frontier} - reached:
            reached |= frontier
        return tuple(name for name in self.features if name not in reached)
