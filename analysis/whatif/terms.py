"""The effect of one cause on one metric, stored so that any sum of them has its interval."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from analysis.estimates import Estimate

# The cause that stands for being one of the design's random combinations.
COMBINATION = "is_combination"
JOINT = "="  # the cause of the terms of levels that do not add up; no level or feature is so named
NOTHING = Estimate(0.0, np.zeros(1), math.inf)


@dataclass(frozen=True)
class Term:
    metric: str
    cause: str  # a level's node, a feature (then per unit of it), COMBINATION or JOINT
    estimate: Estimate | None
    via: str | None = None  # only the part that passes through this feature
    piece: int | None = None  # its place among a joint's terms, or among those of a feature's curve
    # For a curve: some shifts of the feature, and how much of this term each of them holds.
    curve: Sequence[Sequence[float]] | None = None
    no_interval: str | None = None  # the reason
    caution: str | None = None
    # How much lower and higher it would be if the graph's undecided links ran another way.
    slack: tuple[float, float] = (0.0, 0.0)
    is_core: bool = True  # whether its covariance with every other term is kept
    spare_error: float = 0.0  # the part of its standard error that `estimate` does not hold

    def amount_in(self, shift: float) -> float:
        """Past its ends a curve goes straight on, so that its bend and its error keep growing."""
        if not self.curve:
            return shift
        shifts, amounts = self.curve
        i = bisect(shifts, shift, 1, len(shifts) - 1)
        rise = (amounts[i] - amounts[i - 1]) / (shifts[i] - shifts[i - 1])
        return amounts[i - 1] + rise * (shift - shifts[i - 1])


def compressed(terms: Iterable[Term]) -> Iterator[Term]:
    """Replace one error per problem with one per core term, keeping the covariances.

    Hundreds of features lie outside the graph, and their covariances with each other would be
    megabytes. What the core does not span of their errors is kept as one number.
    """
    groups = defaultdict(list)
    for term in terms:
        if term.estimate:
            groups[term.metric, term.via].append((term, term.estimate))
        else:
            yield term
    for group in groups.values():
        errors = np.zeros((len(group), max(len(estimate.errors) for _, estimate in group)))
        for row, (_, estimate) in zip(errors, group, strict=True):
            row[: len(estimate.errors)] = estimate.errors
        basis, _ = np.linalg.qr(errors[[term.is_core for term, _ in group]].T)
        kept = errors @ basis
        spare = np.linalg.norm(errors - kept @ basis.T, axis=1)
        for (term, estimate), own, rest in zip(group, kept, spare, strict=True):
            rest = term.spare_error + (0.0 if term.is_core else float(rest))
            yield replace(term, estimate=replace(estimate, errors=own), spare_error=rest)


def total(parts: Sequence[tuple[Term, float]]) -> tuple[float, float, float]:
    """Return the sum of some estimated terms, each times its amount, and its interval.

    Spare errors are taken to agree perfectly, which can only make the interval too wide.
    """
    scaled = (term.estimate.scaled(amount) for term, amount in parts if term.estimate and amount)
    estimate = reduce(add, scaled, NOTHING)
    spare = math.fsum(abs(amount) * term.spare_error for term, amount in parts)
    interval = estimate.interval(spare)
    slacks = [sorted(amount * side for side in term.slack) for term, amount in parts]
    below, above = map(math.fsum, zip(*slacks, strict=True))
    return estimate.value, interval.low + below, interval.high + above
