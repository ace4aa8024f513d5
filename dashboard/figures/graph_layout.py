"""Where a graph's nodes go: three columns, ordered so that few links cross."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

_TIERS = ("intention", "feature", "metric")
NODE_HEIGHT = 28
_NODE_ROOM, _LANE_ROOM, _ROOMY_HEIGHT = 38, 5, 400
_MOST_STRETCH = 2.4
_SWEEPS = 4

Pair = tuple[str, str]
# A link from a wording straight to a metric gets a lane of its own between the features, or it
# would seem to come from one of them.
Place = str | Pair


def heights(
    nodes: Sequence[str], tiers: Mapping[str, str], links: Sequence[Pair]
) -> tuple[dict[Place, float], float]:
    """Return the middle of each node and lane, and the whole height. Wordings keep their order."""
    columns: list[list[Place]] = [[n for n in nodes if tiers[n] == tier] for tier in _TIERS]
    neighbours: dict[Place, list[Place]] = defaultdict(list)
    for source, target in links:
        steps: list[tuple[Place, Place]] = [(source, target)]
        if {tiers[source], tiers[target]} == {"intention", "metric"}:
            columns[1].append((source, target))
            steps = [(source, (source, target)), ((source, target), target)]
        for start, end in steps:
            neighbours[start].append(end)
            neighbours[end].append(start)

    needed = max(sum(map(_room, column)) for column in columns)
    span = max(needed, min(_ROOMY_HEIGHT, needed * _MOST_STRETCH))
    middles = {place: y for column in columns for place, y in _spread(column, span).items()}
    for column in columns[1:] * _SWEEPS:
        column.sort(key=lambda place: fmean(middles[other] for other in neighbours[place]))
        middles |= _spread(column, span)
    return middles, span


def _room(place: Place) -> float:
    return _NODE_ROOM if isinstance(place, str) else _LANE_ROOM


def _spread(column: Sequence[Place], span: float) -> dict[Place, float]:
    needed = sum(map(_room, column))
    stretch = min(_MOST_STRETCH, span / (needed or 1))
    middles, y = {}, (span - needed * stretch) / 2
    for place in column:
        middles[place] = y + _room(place) * stretch / 2
        y += _room(place) * stretch
    return middles
