"""What each level does to each metric, against its reference and within problems."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.regression import fit_clustered, q_values, t_margin, t_p_value
from analysis.study import MIN_PROBLEMS, Level, Measure, Observations, Study
from analysis.within import Groups, design_matrix, problems_comparing

FALSE_DISCOVERY_RATE = 0.05
_MIN_EFFECTIVE_PROBLEMS = 10


@dataclass(frozen=True)
class Interval:
    std_error: float
    low: float
    high: float
    p_value: float


@dataclass(frozen=True)
class Effect:
    """An estimate as far as the data carry it; `note` says why the rest is missing."""

    model: str
    level: Level
    metric: Measure
    n_problems: int = 0
    estimate: float | None = None
    interval: Interval | None = None
    q_value: float | None = None
    note: str | None = None

    @property
    def is_finding(self) -> bool:
        return self.q_value is not None and self.q_value < FALSE_DISCOVERY_RATE


def estimate_effects(study: Study) -> list[Effect]:
    """Return one effect per model, metric and level, with q-values over all of them together."""
    effects = [
        effect
        for model, rows in study.models.items()
        for metric in study.metrics
        for effect in _effects_on(metric, model, rows, study.levels)
    ]
    p_values = {i: effect.interval.p_value for i, effect in enumerate(effects) if effect.interval}
    for i, q_value in zip(p_values, q_values(np.array([*p_values.values()])), strict=True):
        effects[i] = replace(effects[i], q_value=float(q_value))
    return effects


def _effects_on(
    metric: Measure, model: str, all_rows: Observations, levels: Sequence[Level]
) -> Iterator[Effect]:
    # Features are not needed here, and copying hundreds of them per metric would be slow.
    all_rows = replace(all_rows, values={metric.name: all_rows.values[metric.name]})
    measured = all_rows.where(all_rows.measured(metric.name))
    rows = all_rows.comparable(all_rows.measured(metric.name))
    if not len(rows):
        for level in levels:
            yield Effect(model, level, metric, note=_why_not_identified(level, measured, 0))
        return

    problems = Groups(rows.problems)
    outcome = Groups(rows.blocks).deviations(rows.values[metric.name])
    fit = fit_clustered(design_matrix(rows, levels), outcome, problems)
    # A comparison is only as well supported as the rarer of its two sides.
    sides = np.array(problems_comparing(rows, levels))
    n_compared = sides.sum(axis=1).min(axis=0)
    n_varying = sides[:, problems.varies(outcome)].sum(axis=1).min(axis=0)

    for i, level in enumerate(levels):
        n, estimate, error = int(n_compared[i]), float(fit.coefficients[i]), fit.std_errors[i]
        if np.isnan(estimate):
            yield Effect(model, level, metric, n, note=_why_not_identified(level, measured, n))
        elif note := _why_no_interval(n, n_varying[i], fit.effective_problems[i], error):
            yield Effect(model, level, metric, n, estimate, note=note)
        else:
            yield Effect(model, level, metric, n, estimate, _interval(estimate, float(error), n))


def _interval(estimate: float, std_error: float, n_problems: int) -> Interval:
    margin = t_margin(std_error, n_problems)
    p_value = t_p_value(estimate, std_error, n_problems)
    return Interval(std_error, estimate - margin, estimate + margin, p_value)


def _why_not_identified(level: Level, measured: Observations, n_compared: int) -> str:
    if not len(measured):
        return "the metric was not measured for this model"
    if not measured.has(level.factor, level.name).any():
        return "the level was never measured for this model"
    if not measured.has(level.factor, level.reference).any():
        return "the reference level was never measured for this model"
    if not n_compared:
        return "no problem has both the level and its reference"
    return "the level always changes together with something else, so they cannot be told apart"


def _why_no_interval(
    n_compared: int, n_varying: int, n_effective: float, std_error: float
) -> str | None:
    needed = f"and an interval needs {MIN_PROBLEMS}"
    if n_compared < MIN_PROBLEMS:
        return f"the level is compared in only {n_compared} of the problems, {needed}"
    if n_varying < MIN_PROBLEMS:
        return f"the metric varies in only {n_varying} of the problems, {needed}"
    if n_effective < _MIN_EFFECTIVE_PROBLEMS:
        return "a few problems carry most of the comparison, so an interval would be too narrow"
    if np.isnan(std_error):
        return "there are too few prompts for this many levels, so the noise cannot be measured"
    return None
