"""Which edges the data can point. Turning any other one round gives a graph that fits as well."""

import numpy as np

from analysis.study import Bools


def open_directions(edges: Bools, allowed: Bools) -> Bools:
    """Mark the edges whose direction colliders, tiers and Meek's rules (1995) leave open."""
    linked = edges | edges.T
    # A missing edge is evidence only where one was allowed.
    apart = ~linked & (allowed | allowed.T)
    fixed = edges & (~allowed.T | _joined(apart, edges))
    while True:
        is_open: Bools = edges & ~fixed
        either_way = is_open | is_open.T
        forced = _joined(fixed.T, apart) | _joined(fixed, fixed)
        for source, target in np.argwhere(is_open):
            between = np.flatnonzero(either_way[source] & fixed[:, target])
            forced[source, target] |= apart[np.ix_(between, between)].any()
        if not (forced & is_open).any():
            return is_open
        fixed |= forced & is_open


def _joined(first: Bools, second: Bools) -> Bools:
    """Mark each pair that a step in the first relation and one in the second connect."""
    return first.astype(np.float64) @ second > 0
