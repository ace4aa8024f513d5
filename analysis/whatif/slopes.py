"""Slopes of many outcomes in many features, each feature on its own, with some others held.

This is the partially linear model of `feature_effects.double_ml`, solved from one matrix of
moments instead of by cross-fitting, since a what-if needs thousands of slopes.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analysis.bends import Bends, affordable_pieces, bends_of
from analysis.estimates import Estimate
from analysis.regression import Regression
from analysis.study import MIN_EFFECTIVE_PROBLEMS, MIN_PROBLEMS, Floats, Level, Observations
from analysis.within import Groups, as_columns, design_matrix

_NOTHING_LEFT = 1e-6  # of a feature's variance, once the levels and the held features are known
_RANK_TOLERANCE = 1e-10
_PIECES = 8
# Problems far apart on a feature differ in much else, so its curve is less sure than it looks. This
# share of its gap from a straight line counts as error: it may bend not at all, or twice as far.
_DOUBT_IN_A_CURVE = 0.5
_SHIFTS = np.linspace(-4, 4, 33)  # at which a curve is worked out, in standard deviations

Slopes = dict[str, dict[str, Estimate]]  # by cause, then outcome


class Curve(NamedTuple):
    """A shift changes the outcome by the average slope times the shift, plus the bend there."""

    slope: Estimate
    shifts: list[float]
    bend: list[float]
    error: list[float]  # that the bend adds to the slope's


class SlopeFinder:
    """Works within problems, with the levels always held and errors clustered by problem."""

    def __init__(self, rows: Observations, levels: Sequence[Level], holdable: Sequence[str]):
        self._rows, self._problems = rows, Groups(rows.problems)
        self._blocks = Groups(rows.blocks)
        pieces = affordable_pieces(len(rows), len(holdable))
        parts = [design_matrix(rows, levels)]
        for values in (rows.values[name] for name in holdable):
            curve = np.column_stack([values, bends_of(values, pieces).columns])
            parts.append(self._blocks.deviations(curve))
        self._holdable = holdable
        self._owners = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
        columns = np.hstack(parts)
        lengths = np.linalg.norm(columns, axis=0)
        self._columns = np.asfortranarray(columns / np.where(lengths > 0, lengths, 1.0))
        self._moments = self._columns.T @ self._columns

    def varies(self, name: str) -> bool:
        """Say whether something is known on every row, and varies in enough problems."""
        if not np.isfinite(self._rows.values[name]).all():
            return False
        return bool(self._problems.varies(self._deviations([name])).sum() >= MIN_PROBLEMS)

    def find(self, causes: Sequence[str], outcomes: Sequence[str], held: Sequence[str]) -> Slopes:
        """Leave out any cause that hardly varies on its own, or only in a few problems."""
        before = self._deviations([*causes, *outcomes])
        left, rank = self._residuals(before, held)
        x, y = np.split(left, [len(causes)], axis=1)
        n_free = len(self._rows) - len(self._blocks)
        if n_free - rank < MIN_PROBLEMS:
            return {}

        weights = self._problems.sums(x**2)
        found: Slopes = {}
        for i, cause in enumerate(causes):
            if (weight := weights[:, i].sum()) <= _NOTHING_LEFT * (before[:, i] @ before[:, i]):
                continue
            shares = weights[:, i] / weight
            if (n_effective := 1 / (shares @ shares)) < MIN_EFFECTIVE_PROBLEMS:
                continue
            parts = self._problems.sums(y * x[:, [i]]) / weight
            slopes = parts.sum(axis=0)
            # Residuals are too small by each problem's leverage (CR2), and by the held columns.
            stretch = np.sqrt(n_free / (n_free - rank) / (1 - shares))
            errors = np.zeros((len(outcomes), self._problems.labels.max() + 1))
            errors[:, self._problems.labels] = (parts - np.outer(shares, slopes)).T * stretch
            found[cause] = {
                outcome: Estimate(float(slope), own, float(n_effective) - 1)
                for outcome, slope, own in zip(outcomes, slopes, errors, strict=True)
            }
        return found

    def find_curves(
        self, cause: str, outcomes: Sequence[str], held: Sequence[str]
    ) -> dict[str, Curve]:
        """Return each outcome's curve, or none if the cause varies too little to fit one.

        No test decides whether to bend: a line that only just passed one would be too sure.
        """
        values = self._rows.values[cause]
        bends = bends_of(values, _PIECES)
        if not (n_bends := bends.columns.shape[1]):
            return {}
        line = self._blocks.deviations(np.column_stack([values, bends.columns]))
        spread = float(line[:, 0].std())
        left, rank = self._residuals(np.hstack([line / spread, self._deviations(outcomes)]), held)
        x, y = np.split(left, [n_bends + 1], axis=1)
        regression = Regression(x, self._rows.problems)
        if regression.effective_problems.min() < MIN_EFFECTIVE_PROBLEMS:
            return {}

        shifts, n_free = _SHIFTS * spread, len(self._rows) - len(self._blocks)
        amounts, found = np.vstack([shifts, _moved(bends, shifts)]), {}
        for outcome, column in zip(outcomes, y.T, strict=True):
            fitted = [each.estimate.scaled(1 / spread) for each in regression.fit(column) if each]
            if len(fitted) < len(amounts):
                return {}
            weights = np.array([each.value for each in fitted[1:]])
            errors = np.array([each.errors for each in fitted]) * np.sqrt(n_free / (n_free - rank))
            errors[0] += bends.averaging_errors(weights, self._rows.problems)
            covariances = errors @ errors.T
            variances = (amounts * (covariances @ amounts)).sum(axis=0)
            slope, bend = replace(fitted[0], errors=errors[0]), weights @ amounts[1:]
            gap = bend + shifts * (slope.value - x[:, 0] @ column / (x[:, 0] @ x[:, 0]) / spread)
            further = np.maximum(variances - shifts**2 * covariances[0, 0], 0)
            further = np.sqrt(further + (_DOUBT_IN_A_CURVE * gap) ** 2)
            found[outcome] = Curve(slope, shifts.tolist(), bend.tolist(), further.tolist())
        return found

    def _deviations(self, names: Sequence[str]) -> Floats:
        values = as_columns([self._rows.values[name] for name in names], len(self._rows))
        return self._blocks.deviations(values)

    def _residuals(self, values: Floats, held: Sequence[str]) -> tuple[Floats, int]:
        is_held = np.isin(self._owners, [0, *(self._holdable.index(name) + 1 for name in held)])
        sizes, vectors = np.linalg.eigh(self._moments[np.ix_(is_held, is_held)])
        is_kept = sizes > _RANK_TOLERANCE
        columns, vectors = self._columns[:, is_held], vectors[:, is_kept]
        coefficients = vectors / sizes[is_kept] @ (vectors.T @ (columns.T @ values))
        return values - columns @ coefficients, int(is_kept.sum())


def _moved(bends: Bends, shifts: Floats) -> Floats:
    """Return, by bend and shift, the mean change in the bend's column were every row so shifted."""
    past_knot, share_past = bends.columns / bends.slopes, (bends.slopes > 0).mean(axis=0)
    means = [np.maximum(past_knot + by, 0).mean(axis=0) - by * share_past for by in shifts]
    moved: Floats = (np.array(means) - np.maximum(past_knot, 0).mean(axis=0)).T
    return moved
