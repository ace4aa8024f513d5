"""What each level does to each metric, against its reference and within problems."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.estimates import Estimate, Interval, q_values
from analysis.phrases import counted
from analysis.regression import Coefficient, Regression
from analysis.study import (
    MIN_EFFECTIVE_PROBLEMS,
    MIN_PROBLEMS,
    Bools,
    Floats,
    Level,
    Measure,
    Observations,
    Study,
)
from analysis.within import Groups, design_matrix, problems_comparing

FALSE_DISCOVERY_RATE = 0.05


@dataclass(frozen=True)
class Effect:
    """An estimate as far as the data carry it; `note` says why the rest is missing."""

    model: str
    level: Level
    metric: Measure
    n_problems: int = 0
    estimate: Estimate | None = None
    standardised: float | None = None  # in the metric's standard deviations within problems
    std_error: float | None = None
    interval: Interval | None = None
    q_value: float | None = None
    note: str | None = None

    @property
    def value(self) -> float | None:
        return self.metric.possible(self.estimate.value) if self.estimate else None

    @property
    def is_finding(self) -> bool:
        return is_discovery(self.q_value)

    def minus(self, other: "Effect") -> Estimate | None:
        """Return the gap between two effects, if both have an interval."""
        if self.estimate and self.interval and other.estimate and other.interval:
            return self.estimate - other.estimate
        return None


def is_discovery(q_value: float | None) -> bool:
    return q_value is not None and q_value < FALSE_DISCOVERY_RATE


def estimate_effects(study: Study) -> list[Effect]:
    """Return one effect per model, metric and level, with q-values over all of them together."""
    effects = [
        effect
        for model, rows in study.models.items()
        for effect in effects_on(study.metrics, model, rows, study.levels)
    ]
    overall = q_values([effect.interval for effect in effects])
    floors = {level.factor: _least_q_value(level.factor, effects) for level in study.levels}
    return [
        replace(effect, q_value=None if q is None else max(q, floors[effect.level.factor]))
        for effect, q in zip(effects, overall, strict=True)
    ]


def _least_q_value(factor: str, effects: Sequence[Effect]) -> float:
    """Return Simes's p-value for the claim that a factor has no effect on anything.

    Many real effects lower the bar for all the rest, and would let an idle factor in beside them.
    """
    own = q_values([effect.interval for effect in effects if effect.level.factor == factor])
    return min((q for q in own if q is not None), default=1.0)


def effects_on(
    measures: Sequence[Measure], model: str, rows: Observations, levels: Sequence[Level]
) -> Iterator[Effect]:
    """Yield each level's effect on each of some metrics or features, without q-values."""
    comparisons: dict[bytes, _Comparison] = {}  # most measures are known on the same rows
    for measure in measures:
        measured = rows.measured(measure.name)
        if (key := measured.tobytes()) not in comparisons:
            comparisons[key] = _Comparison(rows.only(), measured, levels)
        yield from comparisons[key].effects(model, measure, rows.values[measure.name])


class _Comparison:
    """The levels of the rows on which something was measured."""

    def __init__(self, rows: Observations, measured: Bools, levels: Sequence[Level]) -> None:
        self._levels = levels
        self._measured = rows.where(measured)
        self._is_used = rows.is_comparable(measured)
        self._rows = used = rows.where(self._is_used)
        if len(used):
            self._regression = Regression(design_matrix(used, levels), used.problems)
            self._sides = np.array(problems_comparing(used, levels))

    def effects(self, model: str, measure: Measure, values: Floats) -> Iterator[Effect]:
        if not len(self._rows):
            for level in self._levels:
                yield Effect(model, level, measure, note=self._why_not_identified(level, 0))
            return

        outcome = Groups(self._rows.blocks).deviations(values[self._is_used])
        coefficients, spread = self._regression.fit(outcome), float(outcome.std()) or 1.0
        # A comparison is only as well supported as the rarer of its two sides.
        n_compared = self._sides.sum(axis=1).min(axis=0)
        varies = Groups(self._rows.problems).varies(outcome)
        n_varying = self._sides[:, varies].sum(axis=1).min(axis=0)

        for i, (level, coefficient) in enumerate(zip(self._levels, coefficients, strict=False)):
            n = int(n_compared[i])
            if coefficient is None:
                yield Effect(model, level, measure, n, note=self._why_not_identified(level, n))
                continue
            estimate, error = coefficient
            known = (model, level, measure, n, estimate, estimate.value / spread)
            n_effective = self._regression.effective_problems[i]
            if note := why_no_interval(n, n_varying[i], n_effective, coefficient):
                yield Effect(*known, note=note)
            else:
                yield Effect(*known, error, estimate.interval().possible_for(measure))

    def _why_not_identified(self, level: Level, n_compared: int) -> str:
        if not len(self._measured):
            return "the metric was not measured for this model"
        if not self._measured.has(level.factor, level.name).any():
            return "the level was never measured for this model"
        if not self._measured.has(level.factor, level.reference).any():
            return "the reference level was never measured for this model"
        if not n_compared:
            return "no problem has both the level and its reference"
        return "the level always changes together with something else, so they cannot be told apart"


def why_no_interval(
    n_compared: int, n_varying: int, n_effective: float, coefficient: Coefficient
) -> str | None:
    needed = f"and it takes {MIN_PROBLEMS} to tell a real change from luck"
    if n_compared < MIN_PROBLEMS:
        return f"the wordings were compared on only {counted(n_compared, 'problem')}, {needed}"
    if n_varying < MIN_PROBLEMS:
        some = f"only {counted(n_varying, 'problem')}" if n_varying else "none"
        return (
            f"the metric varies in {some} of the {n_compared:,} compared, {needed}; a problem "
            "whose prompts all score the same does not count, so add problems, or samples for "
            "each prompt"
        )
    if n_effective < MIN_EFFECTIVE_PROBLEMS:
        return "a few problems hold most of the prompts, so luck with those could decide the result"
    estimate, std_error = coefficient
    if np.isnan(std_error):
        return "there are too few prompts for this many levels to tell a real change from luck"
    if estimate.value == 0 and std_error <= estimate.precision:
        # The metric can vary with other levels, and the interval would claim an exact zero.
        return "the two wordings never scored differently, which does not show that they never do"
    return None
