"""A study's prompts as changes from their problem's original."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.study import Floats, Level, Observations, Study
from analysis.within import Groups, as_columns

_USUAL_SHARE = 0.99


@dataclass(frozen=True)
class Span:
    """How far the study's rewordings moved a feature."""

    feature: str
    low: float
    high: float
    reach: float  # the size that all but the rarest of them stayed within
    in_graph: bool


def rows_by_metrics(rows: Observations, study: Study) -> Iterator[tuple[Observations, list[str]]]:
    """Yield each set of comparable rows once, with the metrics that are known on just those."""
    groups = defaultdict(list)
    for metric in study.metrics:
        groups[rows.measured(metric.name).tobytes()].append(metric.name)
    for metrics in groups.values():
        if len(its_rows := rows.comparable(rows.measured(metrics[0]))):
            yield its_rows, metrics


class Rewordings:
    """Where a problem has several originals, as in a study without factors, their mean is used."""

    def __init__(self, rows: Observations, levels: Sequence[Level]) -> None:
        is_original = rows.is_original(levels)
        if not is_original.any():
            is_original = ~is_original
        has_original = np.isin(rows.blocks, rows.blocks[is_original])
        self.rows, self._is_original = rows.where(has_original), is_original[has_original]
        self.blocks = Groups(self.rows.blocks)

    def changes(self, names: Sequence[str]) -> Floats:
        """Return each row's changes. What is unknown on either side counts as no change."""
        values = as_columns([self.rows.values[name] for name in names], len(self.rows))
        is_known = np.isfinite(values)
        is_used = is_known & self._is_original[:, None]
        counts = self._spread(is_used.astype(np.float64))
        originals = self._spread(np.where(is_used, values, 0.0)) / np.maximum(counts, 1)
        return np.where(is_known & (counts > 0), values - originals, 0.0)

    @cached_property
    def stretch(self) -> Floats:
        """What turns a change into one from the *other* originals; zero where there are none."""
        counts = self._spread(self._is_original.astype(np.float64))
        return np.where(self._is_original, (counts > 1) * counts / np.maximum(counts - 1, 1), 1.0)

    def spans(self, features: Sequence[str], drawn: Sequence[str]) -> Iterator[Span]:
        if not self.stretch.any():
            return
        changes = (self.changes(features) * self.stretch[:, None])[self.stretch > 0]
        for name, column in zip(features, changes.T, strict=True):
            low, high = min(float(column.min()), 0.0), max(float(column.max()), 0.0)
            if low < high:
                reach = float(np.quantile(np.abs(column), _USUAL_SHARE)) or max(-low, high)
                yield Span(name, low, high, reach, name in drawn)

    def _spread(self, values: Floats) -> Floats:
        """Give each row the sum over its block."""
        return np.repeat(self.blocks.sums(values), self.blocks.sizes, axis=0)
