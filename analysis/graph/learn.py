"""Learning a graph in two steps, and keeping the edges that most resamples agree on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from analysis.graph.data import GraphData, Node
from analysis.graph.search import OrderSearch
from analysis.study import Bools

Discovery = Literal["dibs", "search"]
_Pair = tuple[int, int]

_STARTS = 4
_RESAMPLES = 40
_MIN_CONFIDENCE = 0.5


@dataclass(frozen=True)
class Edge:
    source: Node
    target: Node
    weight: float  # standardised within problems, with the target's other parents held
    confidence: float


def learn_graph(data: GraphData, discovery: Discovery, seed: int) -> list[Edge]:
    """Learn the edges into features, then those into metrics."""
    start_rng, resample_rng = np.random.default_rng(seed % 2**64).spawn(2)
    allowed = data.allowed_edges()
    tiers = [tier for tier in (data.tier("feature"), data.tier("metric")) if tier]
    orders = [_best_order(data, tier, allowed, discovery, start_rng) for tier in tiers]
    confidences = _acyclic(_bootstrap(data, orders, allowed, resample_rng), len(data.nodes))

    edges = []
    for target in sorted({target for _, target in confidences}):
        parents = sorted(source for source, other in confidences if other == target)
        edges += [
            Edge(data.nodes[source], data.nodes[target], float(weight), confidences[source, target])
            for source, weight in zip(parents, data.coefficients(target, parents), strict=True)
        ]
    return edges


def _best_order(
    data: GraphData,
    tier: Sequence[int],
    allowed: Bools,
    discovery: Discovery,
    rng: np.random.Generator,
) -> list[int]:
    if not allowed[np.ix_(tier, tier)].any():
        return list(tier)  # with no edges inside the tier, every order gives the same graph
    if discovery == "dibs":
        from analysis.graph.particles import propose_orders  # JAX takes seconds to import

        starts = propose_orders(data, tier, allowed, _STARTS, rng)
    else:
        starts = [rng.permutation(tier).tolist() for _ in range(_STARTS)]
    search = OrderSearch(data, tier, allowed)
    return max(map(search.refine, starts), key=search.score)


def _bootstrap(
    data: GraphData, orders: Sequence[Sequence[int]], allowed: Bools, rng: np.random.Generator
) -> dict[_Pair, float]:
    """Return each edge's share of resamples of the problems, each searched from the best order."""
    n_problems = len(data.problems)
    counts: Counter[_Pair] = Counter()
    for _ in range(_RESAMPLES):
        draws = np.bincount(rng.integers(n_problems, size=n_problems), minlength=n_problems)
        resample = replace(data, problem_weights=draws.astype(np.float64))
        for order in orders:
            search = OrderSearch(resample, order, allowed)
            counts.update(search.edges(search.refine(order)))
    return {pair: count / _RESAMPLES for pair, count in counts.items()}


def _acyclic(confidences: Mapping[_Pair, float], n_nodes: int) -> dict[_Pair, float]:
    """Keep confident edges, surest first. Majorities of different resamples can form a cycle."""
    reaches = np.eye(n_nodes, dtype=np.bool_)
    kept = {}
    for (source, target), confidence in sorted(confidences.items(), key=lambda x: (-x[1], x[0])):
        if confidence >= _MIN_CONFIDENCE and not reaches[target, source]:
            kept[source, target] = confidence
            reaches |= np.outer(reaches[:, source], reaches[target])
    return kept
