"""Forward selection of the features that say something which those already chosen do not.

Judged one at a time, every proxy of a relevant feature would pass, and crowd the graph.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analysis.graph.data import NEAR_DUPLICATE, GraphData

_MAX_FEATURES = 30
# An intention moves a great many features, so it may bring in only its clearest few.
_MAX_PER_INTENTION = 3


class _Candidate(NamedTuple):
    statistic: float
    feature: int
    target: int


def screen_features(data: GraphData, features: Sequence[int]) -> GraphData:
    """Keep the features that predict a metric, then those that an intention moves."""
    intentions, metrics = data.tier("intention"), data.tier("metric")
    chosen: list[int] = []
    for targets, quota in ((metrics, _MAX_FEATURES), (intentions, _MAX_PER_INTENTION)):
        brought_in: Counter[int] = Counter()
        while len(chosen) < _MAX_FEATURES:
            rest = [feature for feature in features if feature not in chosen]
            open_targets = [target for target in targets if brought_in[target] < quota]
            best = _best_candidate(data, rest, open_targets, intentions + chosen)
            if best is None:
                break
            chosen.append(best.feature)
            brought_in[best.target] += 1
    kept = intentions + sorted(chosen) + metrics
    return replace(
        data,
        nodes=[data.nodes[i] for i in kept],
        columns=np.asfortranarray(data.columns[:, kept]),
    )


def _best_candidate(
    data: GraphData, features: list[int], targets: list[int], known: list[int]
) -> _Candidate | None:
    given = {target: [node for node in known if node != target] for target in targets}
    candidates = [
        c for target in targets for c in _candidates(data, features, target, given[target])
    ]
    for candidate in sorted(candidates, reverse=True):
        parents = [candidate.feature, *given[candidate.target]]
        if data.clustered_statistics(candidate.target, parents)[0] > data.threshold:
            return candidate
    return None


def _candidates(
    data: GraphData, features: list[int], target: int, given: list[int]
) -> list[_Candidate]:
    """Return the features whose partial correlation with the target pays for an edge."""
    moments, nodes = data.moments, [*features, target]
    cross = moments[np.ix_(given, nodes)]
    fitted = np.linalg.solve(moments[np.ix_(given, given)], cross)
    variances = moments[nodes, nodes] - (cross * fitted).sum(axis=0)
    covariances = moments[features, target] - cross[:, :-1].T @ fitted[:, -1]
    explained = covariances**2 / (variances[:-1] * variances[-1])
    statistics = -(data.degrees_of_freedom - len(given)) * np.log1p(-explained)
    is_new = variances[:-1] > 1 - NEAR_DUPLICATE**2
    return [
        _Candidate(float(statistics[i]), features[i], target)
        for i in np.flatnonzero(is_new & (statistics > data.threshold))
    ]
