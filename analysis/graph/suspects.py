"""Which features to weigh against a metric, and which to hold still meanwhile."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy import special

from analysis.graph.data import GraphData
from analysis.graph.rules import Pair
from analysis.graph.screening import other_predictors
from analysis.study import Level

_FALSE_CONTROL_RATE = 0.05
_LEADS_PER_LEVEL = 3
_MAX_LEADS = 6
_NEARLY_AS_MOVED = 0.8
_DISTINCT_LEADS = 0.7  # correlation within problems


def find_carriers(metric: str, candidates: GraphData, edges: Collection[Pair]) -> list[str]:
    """Return the ancestors of a metric that still reach it when the other features are held."""
    tiers = {node.name: node.tier for node in candidates.nodes}
    reached, frontier = set[str](), {metric}
    while frontier:
        parents = {source for source, target in edges if target in frontier} - reached
        reached |= parents
        frontier = {name for name in parents if tiers[name] == "metric"}
    return sorted(name for name in reached if tiers[name] == "feature")


def find_leads(
    levels: Sequence[Level], metric: str, candidates: GraphData, edges: Collection[Pair]
) -> list[str]:
    """Return a few plain features, unlike each other, that these levels move most.

    Where no feature reaches a metric, the reader still wants to know how much the obvious suspects
    could explain. They are chosen blind to their link with the metric, so their intervals are fair.
    """
    places = candidates.places
    features = [i for i in candidates.tier("feature") if candidates.allowed[i, places[metric]]]
    movers = {source for source, target in edges if places[target] in features}
    rows = [places[each.node] for each in levels if each.node in movers and not each.is_template]
    shifts = np.abs(candidates.moments[np.ix_(rows, features)])
    leads: list[int] = []
    for row in [*shifts] * _LEADS_PER_LEVEL:
        is_new = (np.abs(candidates.moments[np.ix_(features, leads)]) < _DISTINCT_LEADS).all(axis=1)
        # A feature that the level hardly moves is no suspect.
        sizes = row * is_new * (row >= row.max() / 2)
        if sizes.any() and len(leads) < _MAX_LEADS:
            # The candidates stand in order of plainness.
            leads.append(features[np.argmax(sizes >= _NEARLY_AS_MOVED * sizes.max())])
    return [candidates.nodes[i].name for i in leads]


def find_controls(
    metric: str, causes: Sequence[str], candidates: GraphData, edges: Collection[Pair]
) -> list[str]:
    """Return the features that drive the causes or predict the metric (double selection).

    A confounder too weak for an edge still biases a slope, so the bar is lower than the graph's.
    It cannot be much lower: a proxy of a cause that gets in by luck takes part of its slope.
    """
    features, places = candidates.tier("feature"), candidates.places
    known = [places[cause] for cause in causes]
    drivers = {places[source] for source, target in edges if target in causes}
    bar = float(special.chdtri(1, _FALSE_CONTROL_RATE / len(features)))
    predictors = other_predictors(candidates, places[metric], known, bar)
    chosen = drivers.union(predictors).intersection(features).difference(known)
    return [candidates.nodes[i].name for i in sorted(chosen)]
