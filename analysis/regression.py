"""Least squares on within-problem deviations, with errors clustered by problem.

Assumes that problems are independent. Rows of one problem may be related in any way.
"""

from typing import NamedTuple

import numpy as np

from analysis.estimates import Estimate
from analysis.study import Floats, Ints
from analysis.within import Groups, decompose

_RELATIVE_PRECISION = 1e-10
_FULL_LEVERAGE = 1 - 1e-8


class Coefficient(NamedTuple):
    estimate: Estimate
    # The usual clustered error (CR1), as fixest has it. NaN if no degree of freedom is left.
    std_error: float


class Regression:
    """One design, ready for any number of outcomes.

    With few problems the usual clustered errors are too small, because residuals are. Intervals
    therefore use the bias-reduced errors (CR2) and degrees of freedom of Bell and McCaffrey (2002).
    """

    def __init__(self, design: Floats, problems: Ints) -> None:
        self._problems = Groups(problems)
        self._basis, self._loadings, self._identified = decompose(design)
        leverages = np.array([rows.T @ rows for rows in self._problems.split(self._basis)])
        values, vectors = np.linalg.eigh(leverages)
        stretch = np.where(values < _FULL_LEVERAGE, 1 - values, np.inf) ** -0.5
        # By problem, direction of the basis, and coefficient.
        self._stretched = vectors * stretch[:, None] @ vectors.mT @ self._loadings
        self._freedom = _satterthwaite(leverages, self._stretched)

        shares = (self._loadings * (leverages @ self._loadings)).sum(axis=1)
        # How many equally weighty problems would give each coefficient its precision (Kish).
        self.effective_problems: Floats = _ratio(shares.sum(axis=0) ** 2, (shares**2).sum(axis=0))

    def fit(self, outcome: Floats) -> list[Coefficient | None]:
        """Return one coefficient per column, or None where the data do not determine it."""
        projection = self._basis.T @ outcome
        residuals = outcome - self._basis @ projection
        scores = self._problems.sums(self._basis * residuals[:, None])
        errors = np.zeros((len(self._identified), self._problems.labels.max() + 1))
        errors[:, self._problems.labels] = np.einsum("pb,pbc->cp", scores, self._stretched)
        variances = self._correction() * ((scores @ self._loadings) ** 2).sum(axis=0)

        # In a perfect fit, coefficient and error are both rounding, and could pass for a finding.
        precision = _RELATIVE_PRECISION * float(np.abs(outcome).max())
        values = projection @ self._loadings
        values[np.abs(values) <= precision] = 0.0
        std_errors = np.maximum(np.sqrt(variances), precision)
        return [
            Coefficient(
                Estimate(float(values[i]), errors[i], float(self._freedom[i]), precision),
                float(std_errors[i]),
            )
            if is_identified
            else None
            for i, is_identified in enumerate(self._identified)
        ]

    def _correction(self) -> float:
        (n_rows, rank), n_problems = self._basis.shape, len(self._problems)
        if n_problems < 2 or n_rows <= rank + n_problems:
            return np.nan
        return float(n_problems / (n_problems - 1) * (n_rows - 1) / (n_rows - rank - 1))


def _satterthwaite(leverages: Floats, stretched: Floats) -> Floats:
    """Match a chi-square to each coefficient's estimated variance, were the rows independent."""
    shared = leverages @ stretched
    own, overlap = (stretched * shared).sum(axis=1), (shared**2).sum(axis=1)
    crossed = shared.T @ shared.T.mT
    spread = (own**2 - 2 * own * overlap).sum(axis=0) + (crossed**2).sum(axis=(1, 2))
    return np.maximum(_ratio((own - overlap).sum(axis=0) ** 2, spread), 1.0)


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)
