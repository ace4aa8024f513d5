"""Choosing the features that say something which those already chosen do not.

Judged one at a time, every proxy of a relevant feature would pass, and crowd the graph.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from analysis.graph.data import NEAR_DUPLICATE, GraphData
from analysis.study import Floats

MAX_FEATURES = 30
# An intention moves a great many features, so it may bring in only its clearest few.
_MAX_PER_INTENTION = 3


def screen_features(data: GraphData) -> list[int]:
    """Return the features that predict a metric or that an intention moves, given the others.

    A blend of two real causes predicts best at first and is useless once both are in, so each
    round of adding is followed by one of dropping.
    """
    intentions, metrics = data.tier("intention"), data.tier("metric")
    pinned = [i for i in data.tier("feature") if (data.required[i] | data.required[:, i]).any()]
    chosen = _add(data, pinned, metrics, MAX_FEATURES)
    chosen = _drop(data, chosen, metrics, pinned)
    chosen = _add(data, chosen, intentions, _MAX_PER_INTENTION)
    return sorted(_drop(data, chosen, intentions + metrics, pinned))


def other_predictors(data: GraphData, target: int, known: Sequence[int], bar: float) -> list[int]:
    """Return further features that each raise twice the target's log-likelihood by the bar."""
    features, given = data.tier("feature"), data.tier("intention") + list(known)
    found: list[int] = []
    while features and len(found) < MAX_FEATURES:
        [statistics] = _gains(data, features, [target], given + found)
        if statistics.max() <= bar:
            break
        found.append(features[statistics.argmax()])
    return found


def _add(data: GraphData, start: list[int], targets: list[int], quota: int) -> list[int]:
    features, intentions, chosen = data.tier("feature"), data.tier("intention"), list(start)
    is_open = np.ones((len(targets), len(features)), dtype=np.bool_)
    brought_in: Counter[int] = Counter()
    while is_open.any() and len(chosen) < MAX_FEATURES:
        gains = _gains(data, features, targets, intentions + chosen)
        while (gains := gains * is_open).max() > data.threshold:
            row, column = np.unravel_index(gains.argmax(), gains.shape)
            target, feature = targets[row], features[column]
            given = [node for node in intentions + chosen if node != target]
            if data.clustered_statistics(target, [feature], given)[0] > data.threshold:
                break
            is_open[row, column] = False
        else:
            break
        chosen.append(feature)
        brought_in[target] += 1
        is_open[row] &= brought_in[target] < quota
    return chosen


def _drop(data: GraphData, start: list[int], targets: list[int], pinned: list[int]) -> list[int]:
    chosen = list(start)
    while optional := [feature for feature in chosen if feature not in pinned]:
        losses = _losses(data, optional, targets, data.tier("intention") + chosen).max(axis=0)
        if losses.min() > data.threshold:
            break
        chosen.remove(optional[losses.argmin()])
    return chosen


def _gains(data: GraphData, features: list[int], targets: list[int], known: list[int]) -> Floats:
    """Return the chi-square of adding each feature, by target. A target may be among the known."""
    moments = data.moments
    inverse = np.linalg.inv(moments[known][:, known])
    fitted = inverse @ moments[known]
    variances = moments.diagonal() - (moments[known] * fitted).sum(axis=0)
    is_new = variances[features] > (1 - NEAR_DUPLICATE**2) * moments.diagonal()[features]
    is_new &= ~np.isin(features, known)
    left = np.where(is_new, variances[features], np.inf)
    shares = []
    for target in targets:
        if target in known:
            place = known.index(target)
            odds = fitted[place, features] ** 2 / (inverse[place, place] * left)
            shares.append(odds / (1 + odds))
        else:
            covariances = (moments[target] - moments[known, target] @ fitted)[features]
            shares.append(covariances**2 / (left * variances[target]))
    return _chi_square(data, np.array(shares), len(known))


def _losses(data: GraphData, features: list[int], targets: list[int], known: list[int]) -> Floats:
    """Return the chi-square of dropping each of these known features, by target."""
    inverse = np.linalg.inv(data.moments[known][:, known])
    places = [known.index(feature) for feature in features]
    shares = []
    for target in targets:
        if target in known:
            place = known.index(target)
            scales = inverse[place, place] * inverse.diagonal()[places]
            shares.append(inverse[place, places] ** 2 / scales)
        else:
            fitted = inverse @ data.moments[known, target]
            noise = data.moments[target, target] - data.moments[known, target] @ fitted
            odds = fitted[places] ** 2 / (inverse.diagonal()[places] * noise)
            shares.append(odds / (1 + odds))
    return _chi_square(data, np.array(shares), len(known))


def _chi_square(data: GraphData, squared_correlations: Floats, n_known: int) -> Floats:
    freedom = max(data.degrees_of_freedom - n_known, 0)
    return -freedom * np.log1p(-np.clip(squared_correlations, 0, 1 - 1e-12))
