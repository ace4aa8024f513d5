"""Choosing the features that say something which those already chosen do not.

Judged one at a time, every proxy of a relevant feature would pass, and crowd the graph.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from analysis.graph.data import NEAR_DUPLICATE, GraphData
from analysis.study import Floats

MAX_FEATURES = 30
# An intention moves a great many features, so it may bring in only its clearest few.
_MAX_PER_INTENTION = 3


class _Targets(NamedTuple):
    nodes: list[int]
    held: list[int]  # the levels to hold, beside the features chosen so far


def screen_features(data: GraphData) -> list[int]:
    """Return the features that predict a metric or that an intention moves, given the others.

    A blend of two real causes predicts best at first and is useless once both are in, so each
    round of adding is followed by one of dropping.
    """
    pinned = [i for i in data.tier("feature") if (data.required[i] | data.required[:, i]).any()]
    metrics = [_Targets(data.tier("metric"), data.tier("intention"))]
    intentions = list(_intention_targets(data))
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


def _intention_targets(data: GraphData) -> Iterator[_Targets]:
    """Set each level against the rest of its factor.

    With its siblings held, only its gap from the reference would count, and one feature that marks
    the reference would hide all those that tell the levels apart.
    """
    intentions = data.tier("intention")
    for factor in dict.fromkeys(data.nodes[i].factor for i in intentions):
        own = [i for i in intentions if data.nodes[i].factor == factor]
        yield _Targets(own, [i for i in intentions if i not in own])


def _add(data: GraphData, start: list[int], groups: list[_Targets], quota: int) -> list[int]:
    features, chosen = data.tier("feature"), list(start)
    targets = [(node, group.held) for group in groups for node in group.nodes]
    is_open = np.ones((len(targets), len(features)), dtype=np.bool_)
    brought_in: Counter[int] = Counter()
    while is_open.any() and len(chosen) < MAX_FEATURES:
        gains = np.vstack([_gains(data, features, nodes, held + chosen) for nodes, held in groups])
        while (gains := gains * is_open).max() > data.threshold:
            row, column = np.unravel_index(gains.argmax(), gains.shape)
            (target, held), feature = targets[row], features[column]
            if data.clustered_statistics(target, [feature], held + chosen)[0] > data.threshold:
                break
            is_open[row, column] = False
        else:
            break
        chosen.append(feature)
        brought_in[target] += 1
        is_open[row] &= brought_in[target] < quota
    return chosen


def _drop(
    data: GraphData, start: list[int], groups: list[_Targets], pinned: list[int]
) -> list[int]:
    chosen = list(start)
    while optional := [feature for feature in chosen if feature not in pinned]:
        by_target = [_losses(data, optional, nodes, held + pinned) for nodes, held in groups]
        losses = np.vstack(by_target).max(axis=0)
        if losses.min() > data.threshold:
            break
        chosen.remove(optional[losses.argmin()])
    return chosen


def _gains(data: GraphData, features: list[int], targets: list[int], known: list[int]) -> Floats:
    """Return the chi-square of adding each feature to the known nodes, by target."""
    moments, cross = data.moments, data.moments[known]
    fitted = np.linalg.inv(cross[:, known]) @ cross
    variances = moments.diagonal() - (cross * fitted).sum(axis=0)
    is_new = variances > (1 - NEAR_DUPLICATE**2) * moments.diagonal()
    is_new[known] = False
    covariances = moments[targets] - cross[:, targets].T @ fitted
    shares = covariances**2 / np.outer(variances[targets], np.where(is_new, variances, np.inf))
    return _chi_square(data, shares[:, features], len(known))


def _losses(data: GraphData, features: list[int], targets: list[int], held: list[int]) -> Floats:
    """Return the chi-square of dropping each feature while the others stay, by target."""
    known, count = features + held, len(features)
    cross = data.moments[known]
    inverse = np.linalg.inv(cross[:, known])
    fitted = inverse @ cross[:, targets]
    noise = data.moments[targets, targets] - (cross[:, targets] * fitted).sum(axis=0)
    odds = fitted[:count].T ** 2 / np.outer(noise, inverse.diagonal()[:count])
    return _chi_square(data, odds / (1 + odds), len(known))


def _chi_square(data: GraphData, squared_correlations: Floats, n_known: int) -> Floats:
    freedom = max(data.degrees_of_freedom - n_known, 0)
    return -freedom * np.log1p(-np.clip(squared_correlations, 0, 1 - 1e-12))
