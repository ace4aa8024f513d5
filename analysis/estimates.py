"""An estimate that remembers what each problem contributes to its error.

Sums, differences and products of such estimates keep their correlation, so a mediator, what the
mediators leave unexplained, and the gap between two models all get clustered intervals in one way.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.study import Floats, Measure


@dataclass(frozen=True)
class Interval:
    """A 95% interval, and the p-value of no effect."""

    low: float
    high: float
    p_value: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def possible_for(self, metric: Measure) -> "Interval":
        return Interval(metric.possible(self.low), metric.possible(self.high), self.p_value)


@dataclass(frozen=True)
class Estimate:
    value: float
    errors: Floats  # by the problem's number; their squares add up to the variance
    freedom: float  # the degrees of freedom of that variance
    precision: float = 0.0  # an error below this is rounding, and no evidence of certainty

    def __add__(self, other: "Estimate") -> "Estimate":
        errors = np.zeros(max(len(self.errors), len(other.errors)))
        errors[: len(self.errors)] += self.errors
        errors[: len(other.errors)] += other.errors
        freedom = min(self.freedom, other.freedom)
        return Estimate(self.value + other.value, errors, freedom, self.precision + other.precision)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return self + other.scaled(-1)

    def __mul__(self, other: "Estimate") -> "Estimate":
        """Multiply by the delta method."""
        spread = self.scaled(other.value) + other.scaled(self.value)
        return Estimate(self.value * other.value, spread.errors, spread.freedom, spread.precision)

    def scaled(self, factor: float) -> "Estimate":
        precision = self.precision * abs(factor)
        return Estimate(self.value * factor, self.errors * factor, self.freedom, precision)

    @property
    def std_error(self) -> float:
        return max(math.sqrt(self.errors @ self.errors), self.precision, math.ulp(0))

    def interval(self, doubt: float = 0.0) -> Interval:
        """`doubt` is a further error, independent of the problems', such as a model's own."""
        error = math.hypot(self.std_error, doubt)
        margin = float(special.stdtrit(self.freedom, 0.975)) * error
        p_value = float(2 * special.stdtr(self.freedom, -abs(self.value) / error))
        return Interval(self.value - margin, self.value + margin, p_value)


def q_values(intervals: list[Interval | None]) -> list[float | None]:
    """Adjust p-values for the false discovery rate (Benjamini and Hochberg, 1995)."""
    tested = [(interval.p_value, i) for i, interval in enumerate(intervals) if interval]
    adjusted: list[float | None] = [None] * len(intervals)
    least = 1.0
    for passed, (p_value, i) in enumerate(sorted(tested, reverse=True)):
        adjusted[i] = least = min(least, p_value * len(tested) / (len(tested) - passed))
    return adjusted
