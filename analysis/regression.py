"""Least squares with errors clustered by problem, and the correction for testing many effects."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.study import Floats
from analysis.within import Groups, least_squares_weights

_RELATIVE_PRECISION = 1e-10


@dataclass(frozen=True)
class Fit:
    """One entry per column of the design; NaN where the data do not determine it."""

    coefficients: Floats
    std_errors: Floats
    # How many equally weighty problems would give the coefficient this precision (Kish's count).
    effective_problems: Floats


def fit_clustered(design: Floats, outcome: Floats, problems: Groups) -> Fit:
    """Regress within-problem deviations, with the small-sample correction that fixest uses.

    Assumes that problems are independent. Rows of one problem may be related in any way.
    """
    weights, identified, rank = least_squares_weights(design)
    coefficients = weights.T @ outcome
    scores = problems.sums(weights * (outcome - design @ coefficients)[:, None])

    n_rows, n_problems = len(outcome), len(problems)
    correction = np.nan
    if n_problems > 1 and n_rows > rank + n_problems:
        correction = n_problems / (n_problems - 1) * (n_rows - 1) / (n_rows - rank - 1)
    std_errors = np.sqrt(correction * (scores**2).sum(axis=0))

    # In a perfect fit both numbers are rounding error, and their ratio could pass for a finding.
    precision = _RELATIVE_PRECISION * np.abs(outcome).max()
    coefficients = np.where(np.abs(coefficients) > precision, coefficients, 0.0)
    std_errors = np.maximum(std_errors, precision)

    shares = problems.sums(np.where(identified, weights, np.nan) ** 2)
    return Fit(
        np.where(identified, coefficients, np.nan),
        np.where(identified, std_errors, np.nan),
        shares.sum(axis=0) ** 2 / (shares**2).sum(axis=0),
    )


def t_margin(std_error: float, n_problems: int) -> float:
    """Return half the width of the 95% interval."""
    return float(special.stdtrit(n_problems - 1, 0.975)) * std_error


def t_p_value(effect: float, std_error: float, n_problems: int) -> float:
    return float(2 * special.stdtr(n_problems - 1, -abs(effect) / std_error))


def q_values(p_values: Floats) -> Floats:
    """Adjust p-values for the false discovery rate (Benjamini and Hochberg, 1995)."""
    descending = np.argsort(-p_values, kind="stable")
    count = len(p_values)
    adjusted = np.empty(count)
    adjusted[descending] = np.minimum.accumulate(
        p_values[descending] * count / np.arange(count, 0, -1)
    )
    return adjusted
