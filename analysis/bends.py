"""Columns that let a regression line bend at a few quantiles of a feature."""

from typing import NamedTuple

import numpy as np

from analysis.study import Floats, Ints

# With fewer, the bends would leave the feature no variation of its own.
_MIN_DISTINCT_VALUES = 20
_MIN_SHARE_EACH_SIDE = 0.1
_ROWS_PER_FINE_CURVE = 400
_MAX_FINE_CURVES = 12


class Bends(NamedTuple):
    """Each slope averages zero, so the feature's own coefficient is its curve's average slope."""

    columns: Floats
    slopes: Floats  # by row and column

    def averaging_errors(self, weights: Floats, problems: Ints) -> Floats:
        """Return what each problem adds to the average slope, by lying on a steep or flat part."""
        return np.bincount(problems, self.slopes @ weights / len(problems)).astype(np.float64)


def affordable_pieces(n_rows: int, n_curves: int) -> int:
    return 8 if n_curves <= min(n_rows / _ROWS_PER_FINE_CURVE, _MAX_FINE_CURVES) else 4


def bends_of(values: Floats, pieces: int) -> Bends:
    knots = np.unique(np.quantile(values, np.arange(1, pieces) / pieces))
    centred = values[:, None] - knots
    smaller_side = np.minimum((centred > 0).mean(axis=0), (centred < 0).mean(axis=0))
    has_enough = len(np.unique(values)) >= _MIN_DISTINCT_VALUES
    centred = centred[:, (smaller_side > _MIN_SHARE_EACH_SIDE) & has_enough]
    slopes = (centred > 0) - (centred > 0).mean(axis=0)
    return Bends(centred * slopes, slopes)
