"""Several levels at once, which need not simply add up.

The optimiser's shape says how they saturate or interact, where the data show it. Its coefficients
are then stored as terms, and a question says how much of each it holds. What the data are too few
to show widens the interval.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.effects import Effect
from analysis.optimise.doubt import exposure, pair_spread
from analysis.optimise.shape import Sample, Shape, find_shape
from analysis.optimise.space import Space
from analysis.regression import Regression
from analysis.study import REPHRASED, Bools, Floats, Level, Observations, Study
from analysis.whatif.terms import JOINT, NOTHING, Term

_BACKGROUND_ROWS = 500
_BACKGROUND_ROWS_OF_A_SUM = 100  # They bear only on the interval's width.
_NUDGE = 1e-4


@dataclass(frozen=True)
class Joint:
    metric: str
    levels: Sequence[Level]  # one for each bit
    saturation: float
    pairs: Sequence[Sequence[int]]
    weights: Sequence[float]  # of the shape's terms; none where the levels' effects are added up
    background: Sequence[Sequence[bool]]  # prompts of the study, over which a change is averaged
    pair_spread: float

    @property
    def shape(self) -> Shape:
        return Shape(self.saturation, tuple((first, second) for first, second in self.pairs))

    def amounts(self, levels: Sequence[Level]) -> Floats:
        """Return how much these levels change each term, from their factors' references."""
        space = Space(self.levels)
        with_them, without, is_against_original = self._sides(space, levels)
        change = (self.terms(space, with_them) - self.terms(space, without)).mean(axis=0)
        return np.append(change, is_against_original)

    def doubt(self, levels: Sequence[Level]) -> float:
        """Return the error that unseen interactions add to these levels' change."""
        space, tried = Space(self.levels), np.array(self.background)
        with_them, without, is_against_original = self._sides(space, levels)
        reference = None if is_against_original else without
        return self.pair_spread * exposure(space, self.shape, tried, with_them, reference)

    def _sides(self, space: Space, levels: Sequence[Level]) -> tuple[Bools, Bools, bool]:
        chosen = np.array([level in levels for level in self.levels])
        without = np.array(self.background) & ~space.same_factor[chosen].any(axis=0)
        if is_against_original := bool((chosen & space.is_rephrased).any()):
            without = np.zeros_like(without[:1])
        return without | chosen, without, is_against_original

    def terms(self, space: Space, bits: Bools) -> Floats:
        """The last column is the pull of more saturation, so that intervals allow for its error."""
        terms, nudged = (
            Shape(self.saturation + by, self.shape.pairs).terms(space, bits) for by in (0, _NUDGE)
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
            yield _fit_joint(rows, study.levels, metric.name)


def _fit_joint(
    rows: Observations, levels: Sequence[Level], metric: str
) -> tuple[Joint, list[Term]]:
    sample = Sample(Space(levels), rows)
    outcome = sample.blocks.deviations(rows.values[metric])
    shape = find_shape(sample, outcome)
    if shape != Shape() and (shaped := _fit_shape(sample, outcome, shape, metric)):
        return shaped
    background = sample.tried[:_BACKGROUND_ROWS_OF_A_SUM].tolist()
    return Joint(metric, levels, 0.0, [], [], background, pair_spread(sample, outcome, Shape())), []


def _fit_shape(
    sample: Sample, outcome: Floats, shape: Shape, metric: str
) -> tuple[Joint, list[Term]] | None:
    """Return None where the data cannot tell the shape's terms apart."""
    weights = np.linalg.lstsq(shape.design(sample), outcome)[0][:-1]
    joint = Joint(
        metric,
        sample.space.levels,
        shape.saturation,
        shape.pairs,
        weights.tolist(),
        sample.tried[:_BACKGROUND_ROWS].tolist(),
        pair_spread(sample, outcome, shape),
    )
    columns = sample.blocks.deviations(joint.terms(sample.space, sample.bits))
    design = np.column_stack([columns, sample.combinations])
    coefficients = Regression(design, sample.rows.problems).fit(outcome)
    if any(not each and column.any() for each, column in zip(coefficients, design.T, strict=True)):
        return None
    return joint, [
        Term(metric, JOINT, each.estimate if each else NOTHING, piece=i)
        for i, each in enumerate(coefficients)
    ]
