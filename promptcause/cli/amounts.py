"""A metric's numbers in a table for people. CSV and JSON keep the exact values."""

from analysis.phrases import amount, score
from analysis.study import Measure
from promptcause.cli.printing import Number

_NOISE_DECIMALS = 12  # Beyond these, a difference of two equal means is not quite 0.


def change_cells(metric: Measure, *changes: float | None) -> list[Number]:
    """Write a change, then its interval and any others, as finely as the interval warrants."""
    rounded = [None if each is None else round(each, _NOISE_DECIMALS) + 0.0 for each in changes]
    change, low, high, *_ = rounded
    size = abs(change or 0)
    precision = size if low is None or high is None else max((high - low) / 2, size / 100)
    return [
        Number("" if each is None else amount(each, metric, precision, signed=bool(each)))
        for each in rounded
    ]


def score_cell(metric: Measure, value: float | None) -> Number:
    return Number("" if value is None else score(value, metric))


def unit_cell(metric: Measure) -> str:
    """The other metrics are counts, or have their unit in their name."""
    return "points" * metric.is_share
