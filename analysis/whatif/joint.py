"""Several levels at once, where the data show that they do not simply add up.

The optimiser's shape says how they saturate or interact. Its coefficients are stored as terms, and
a question says how much of each it holds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.effects import Effect
from analysis.optimise.shape import Sample, Shape, find_shape
from analysis.optimise.space import Space
from analysis.regression import Regression
from analysis.study import REPHRASED, Bools, Floats, Level, Observations, Study
from analysis.whatif.terms import JOINT, NOTHING, Term

_BACKGROUND_ROWS = 500
_NUDGE = 1e-4


@dataclass(frozen=True)
class Joint:
    metric: str
    levels: Sequence[Level]  # one for each bit
    saturation: float
    pairs: Sequence[Sequence[int]]
    weights: Sequence[float]  # of the shape's terms
    background: Sequence[Sequence[bool]]  # prompts of the study, over which a change is averaged

    def amounts(self, levels: Sequence[Level]) -> Floats:
        """Return how much these levels change each term, from their factors' references."""
        space = Space(self.levels)
        chosen = np.array([level in levels for level in self.levels])
        without = np.array(self.background) & ~space.same_factor[chosen].any(axis=0)
        if is_against_original := bool((chosen & space.is_rephrased).any()):
            without = np.zeros_like(without[:1])
        change = (self.terms(space, without | chosen) - self.terms(space, without)).mean(axis=0)
        return np.append(change, is_against_original)

    def terms(self, space: Space, bits: Bools) -> Floats:
        """The last column is the pull of more saturation, so that intervals allow for its error."""
        pairs = tuple((first, second) for first, second in self.pairs)
        terms, nudged = (
            Shape(self.saturation + by, pairs).terms(space, bits) for by in (0, _NUDGE)
        )
        pull = (nudged - terms) @ np.array(self.weights) / _NUDGE
        return np.column_stack([terms, pull / (np.abs(self.weights).max() or 1.0)])


def fit_joints(
    model: str, study: Study, effects: Sequence[Effect]
) -> Iterator[tuple[Joint, list[Term]]]:
    for metric in study.metrics:
        own = (e for e in effects if (e.model, e.metric) == (model, metric) and e.interval)
        if len({effect.level.factor for effect in own} - {REPHRASED}) > 1:
            rows = study.models[model].complete(metric.name)
            if found := _fit_joint(rows, study.levels, metric.name):
                yield found


def _fit_joint(
    rows: Observations, levels: Sequence[Level], metric: str
) -> tuple[Joint, list[Term]] | None:
    """Return None where the levels add up, or the data cannot tell the shape's terms apart."""
    space = Space(levels)
    sample = Sample(space, rows)
    outcome = sample.blocks.deviations(rows.values[metric])
    if (shape := find_shape(sample, outcome)) == Shape():
        return None
    weights = np.linalg.lstsq(shape.design(sample), outcome)[0][:-1]
    background = sample.bits[rows.is_combination] if rows.is_combination.any() else sample.bits
    joint = Joint(
        metric,
        levels,
        shape.saturation,
        shape.pairs,
        weights.tolist(),
        background[:_BACKGROUND_ROWS].tolist(),
    )
    columns = sample.blocks.deviations(joint.terms(space, sample.bits))
    design = np.column_stack([columns, sample.combinations])
    coefficients = Regression(design, rows.problems).fit(outcome)
    if any(not each and column.any() for each, column in zip(coefficients, design.T, strict=True)):
        return None
    return joint, [
        Term(metric, JOINT, each.estimate if each else NOTHING, piece=i)
        for i, each in enumerate(coefficients)
    ]
