"""How levels act together. They add up, unless the data show that they saturate or interact:

    gain = sum(weight * level) / (1 + saturation * (intentions set - 1)) + sum(weight * pair)

Templates and rephrasing itself do not saturate.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from analysis.graph.data import edge_threshold
from analysis.optimise.space import Space
from analysis.study import Bools, Floats, Observations
from analysis.within import Groups, design_matrix, residuals

_SATURATIONS = (0.1, 0.2, 0.35, 0.6, 1.0, 2.0)
_SATURATION_THRESHOLD = 6.0  # a chi-square, which additive effects pass in about 1% of studies
_MAX_PAIRS = 8
_NOTHING_LEFT = 1e-9  # of the outcome's sum of squares


class Sample:
    """Some comparable rows, with their levels as bit strings."""

    def __init__(self, space: Space, rows: Observations) -> None:
        self.space = space
        self.rows = rows
        self.bits = space.bits_of(rows)
        self.blocks = Groups(rows.blocks)
        self.freedom = len(rows) - len(self.blocks)
        self.combinations = design_matrix(rows, space.levels)[:, -1]

    @property
    def tried(self) -> Bools:
        """The strings over which a level's effect is an average."""
        return self.bits[self.rows.is_combination] if self.rows.is_combination.any() else self.bits

    def pair_products(self) -> Floats:
        first, second = (self.bits[:, each] for each in self.space.pairs)
        return self.blocks.deviations((first & second).astype(np.float64))


@dataclass(frozen=True)
class Shape:
    saturation: float = 0.0
    pairs: tuple[tuple[int, int], ...] = ()

    def design(self, sample: Sample) -> Floats:
        """Return the terms within problems, and last the indicator that the effects have too."""
        terms = sample.blocks.deviations(self.terms(sample.space, sample.bits))
        return np.column_stack([terms, sample.combinations])

    def contrasts(self, sample: Sample, bits: Bools) -> Floats:
        """Return, in the columns of `design`, how each string differs from the original."""
        space = sample.space
        is_combination = bits[:, ~space.is_rephrased].any(axis=1) & sample.combinations.any()
        is_combination &= bits[:, space.is_rephrased].all(axis=1)
        return np.column_stack([self.terms(space, bits), is_combination])

    def misfit(self, sample: Sample, outcome: Floats) -> float:
        """Return twice the negative log-likelihood, up to a constant."""
        design = self.design(sample)  # This is asked often, and the normal equations are quick.
        left = outcome - design @ np.linalg.lstsq(design.T @ design, outcome @ design, 1e-10)[0]
        return sample.freedom * math.log(left @ left + _floor(outcome))

    def terms(self, space: Space, bits: Bools) -> Floats:
        others = np.maximum(bits[:, space.is_intention].sum(axis=1, keepdims=True) - 1, 0)
        levels = bits / (1 + self.saturation * others * space.is_intention)
        return np.column_stack([levels, *(bits[:, i] & bits[:, j] for i, j in self.pairs)])


def find_shape(sample: Sample, outcome: Floats) -> Shape:
    """Return the plainest shape that fits an outcome's within-problem deviations."""
    threshold = edge_threshold(sample.freedom, len(sample.space))
    additive = Shape()
    saturated = min(map(Shape, _SATURATIONS), key=lambda each: each.misfit(sample, outcome))
    # Each can pass for the other, so saturation is judged once both have their pairs.
    return min(
        (_with_pairs(start, sample, outcome, threshold) for start in (additive, saturated)),
        key=lambda shape: (
            shape.misfit(sample, outcome)
            + threshold * len(shape.pairs)
            + _SATURATION_THRESHOLD * (shape.saturation > 0)
        ),
    )


def _with_pairs(shape: Shape, sample: Sample, outcome: Floats, threshold: float) -> Shape:
    """Add the pair of levels that explains most, for as long as one passes the threshold."""
    first, second = sample.space.pairs
    if not len(first):
        return shape
    design = shape.design(sample)
    candidates, left = residuals(sample.pair_products(), design), residuals(outcome, design)
    while len(shape.pairs) < _MAX_PAIRS:
        sizes = np.einsum("rc,rc->c", candidates, candidates)
        explained = (left @ candidates) ** 2 / np.where(sizes > 1, sizes, np.inf)
        best = int(explained.argmax())
        freedom = sample.freedom - design.shape[1] - len(shape.pairs) - 1
        if freedom * explained[best] <= threshold * (left @ left + _floor(outcome)):
            break
        shape = replace(shape, pairs=(*shape.pairs, (int(first[best]), int(second[best]))))
        direction = candidates[:, best] / math.sqrt(sizes[best])
        left = left - direction * (direction @ left)
        candidates = candidates - np.outer(direction, direction @ candidates)
    return shape


def _floor(outcome: Floats) -> float:
    """In a perfect fit what is left is rounding, which must not count as evidence."""
    return _NOTHING_LEFT * float(outcome @ outcome) or 1.0
