"""A wording's gain over the original: predicted from the study, or measured afresh."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from analysis.effects import effects_on, why_no_interval
from analysis.estimates import Interval
from analysis.optimise.doubt import exposure, pair_spread
from analysis.optimise.shape import Sample, Shape
from analysis.optimise.space import Space
from analysis.regression import Regression
from analysis.study import Bools, Level, Measure, Observations
from analysis.within import Groups, problems_comparing

Outcomes = Mapping[str, Mapping[str, float | None]]  # by problem, then metric

_ARM = Level("arm", "chosen", "original", randomised=True)


class Gain(NamedTuple):
    """As far as the data carry it; `note` says why the rest is missing."""

    value: float | None = None
    interval: Interval | None = None
    n_problems: int = 0
    note: str | None = None


def predicted_gain(
    space: Space, rows: Observations, metric: Measure, shape: Shape, string: Bools
) -> Gain:
    """Fit the shape afresh, without shrinking and without features, and read off one wording.

    The design is rewritten so that the wording's gain is one coefficient, which then gets the
    same clustered error as any effect. The interval also allows for the shape to be incomplete.
    """
    if not len(rows := rows.complete(metric.name)):
        return Gain(note="no problem has the metric for two wordings")
    sample = Sample(space, rows)
    design, [contrast] = shape.design(sample), shape.contrasts(sample, string[None])
    pivot = int(contrast.argmax())
    unit = design[:, pivot] / contrast[pivot]
    design = design - np.outer(unit, contrast)
    design[:, pivot] = unit

    outcome = sample.blocks.deviations(rows.values[metric.name])
    sides = np.array(problems_comparing(rows, space.levels))[:, :, string]
    n_problems = int(sides.sum(axis=1).min())
    n_varying = int(sides[:, Groups(rows.problems).varies(outcome)].sum(axis=1).min())
    regression = Regression(design, rows.problems)
    if (coefficient := regression.fit(outcome)[pivot]) is None:
        return Gain(note="the problems cannot tell this wording from the original")
    estimate, n_effective = coefficient.estimate, regression.effective_problems[pivot]
    note = why_no_interval(n_problems, n_varying, n_effective, coefficient)
    if note:
        return Gain(metric.possible(estimate.value), None, n_problems, note)
    original = None if contrast[-1] else np.zeros_like(string)[None]
    doubt = exposure(space, shape, sample.tried, string[None], original)
    interval = estimate.interval(doubt * pair_spread(sample, outcome, shape))
    return Gain(metric.possible(estimate.value), interval.possible_for(metric), n_problems)


def measured_gain(original: Outcomes, chosen: Outcomes, metric: Measure) -> Gain:
    """Compare two wordings that were both run, problem by problem."""
    shared = sorted(original.keys() & chosen.keys())
    values = [arm[problem].get(metric.name) for problem in shared for arm in (original, chosen)]
    problems = np.repeat(np.arange(len(shared)), 2)
    rows = Observations(
        problems,
        problems,
        np.zeros(len(problems), dtype=np.bool_),
        {_ARM.factor: np.array([_ARM.reference, _ARM.name] * len(shared), dtype=np.object_)},
        {metric.name: np.array(values, dtype=np.float64)},
    )
    [effect] = effects_on([metric], "", rows, [_ARM])
    return Gain(effect.value, effect.interval, effect.n_problems, effect.note)
