"""A metric's expected change under any wording, without generating a program.

The metric is split in two: what its parents among the features account for, and the rest. Features
are measured almost without noise, so the path through them is known far better than the metric's
own response. Each part is fitted on the levels, and shrunk as far as it looks like noise. Where a
feature is only a bystander, the rest makes up for it, and the sum is the experiment's estimate.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis.optimise.shape import Sample, Shape, find_shape
from analysis.optimise.space import Space
from analysis.study import Bools, Floats, Observations
from analysis.within import as_columns, decompose, residuals

# The variances tried for a term's weight, relative to that of its estimate. None is zero: the
# search needs a best guess even where there is little to go on.
_PRIOR_VARIANCES = np.geomspace(0.03, 1e9, 80)
_PRICE_OF_A_PAIR = 2.0  # Akaike's


class _Part(NamedTuple):
    shape: Shape
    weights: Floats


class Surrogate:
    def __init__(
        self, space: Space, rows: Observations, metric: str, parents: Sequence[str]
    ) -> None:
        rows = rows.only(metric, *parents).comparable(rows.measured(metric))
        self._sample = sample = Sample(space, rows)
        outcome = sample.blocks.deviations(rows.values[metric])
        through = _through_features(sample, outcome, parents)
        self._parts = [_fit(sample, part) for part in [through] * bool(parents)]
        self._parts.append(_fit(sample, outcome - through))
        # The one of the parts' shapes that suits the metric as a whole.
        self.shape = min(
            (part.shape for part in self._parts),
            key=lambda shape: shape.misfit(sample, outcome) + _PRICE_OF_A_PAIR * len(shape.pairs),
        )
        design = self.shape.design(sample)
        self._errors = decompose(design)[1] * _noise(sample, outcome, design) ** 0.5

    def gains(self, bits: Bools) -> Floats:
        """Return each string's expected change from the original."""
        parts = [shape.contrasts(self._sample, bits) @ weights for shape, weights in self._parts]
        gains: Floats = np.sum(parts, axis=0)
        return gains

    def std_errors(self, bits: Bools) -> Floats:
        """Return rough errors of the gains. They steer the search, and are never reported."""
        spread = self.shape.contrasts(self._sample, bits) @ self._errors.T
        errors: Floats = np.linalg.norm(spread, axis=1)
        return errors


def _through_features(sample: Sample, outcome: Floats, parents: Sequence[str]) -> Floats:
    """Return the features' share of each row's outcome, with the levels held."""
    if not parents:
        return np.zeros_like(outcome)
    columns = as_columns([sample.rows.values[name] for name in parents], len(outcome))
    # A gap takes its problem's mean, and so leaves its row to the other part.
    is_known = np.isfinite(columns)
    totals = sample.blocks.sums(np.where(is_known, columns, 0))
    means = totals / np.maximum(sample.blocks.sums(is_known.astype(np.float64)), 1)
    filled = np.where(is_known, columns, np.repeat(means, sample.blocks.sizes, axis=0))
    features = sample.blocks.deviations(filled)
    slopes = np.linalg.lstsq(residuals(features, Shape().design(sample)), outcome)[0]
    through: Floats = features @ slopes
    return through


def _fit(sample: Sample, outcome: Floats) -> _Part:
    """Ridge regression, with the penalty that makes the data likeliest (empirical Bayes)."""
    shape = find_shape(sample, outcome)
    design = shape.design(sample)
    # Rephrasing at all can do far more than any one intention, so it is not shrunk with them.
    is_free = np.zeros(design.shape[1], dtype=np.bool_)
    is_free[: len(sample.space)] = sample.space.is_rephrased
    free, shrunk = design[:, is_free], design[:, ~is_free]

    left, singular, right = np.linalg.svd(residuals(shrunk, free), full_matrices=False)
    projection = left.T @ outcome
    ratios = _PRIOR_VARIANCES[:, None] / ((singular**2).mean() or 1.0)
    inflation = 1 + ratios * singular**2
    noise = _noise(sample, outcome, design)
    best = (np.log(inflation) + projection**2 / (noise * inflation)).sum(axis=1).argmin()

    weights = np.zeros(design.shape[1])
    weights[~is_free] = right.T @ (ratios[best] * singular / inflation[best] * projection)
    weights[is_free] = np.linalg.lstsq(free, outcome - design @ weights)[0]
    return _Part(shape, weights)


def _noise(sample: Sample, outcome: Floats, design: Floats) -> float:
    left = residuals(outcome, design)
    return max(float(left @ left / max(sample.freedom - design.shape[1], 1)), 1e-100)
