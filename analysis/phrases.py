"""Small pieces of English that checks and findings share."""

import math
from collections.abc import Sequence

from analysis.study import Measure


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], limit: int = 8) -> str:
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def amount(value: float, metric: Measure, precision: float, *, signed: bool = False) -> str:
    """Spell out a change in a metric, a share in points, to two digits of the precision."""
    scale = 100 if metric.is_share else 1
    return f"{value * scale:{'+' * signed},.{_decimals_for(precision * scale)}f}"


def score(value: float, metric: Measure) -> str:
    """Spell out a metric's own value, such as 41.2% or 3.21."""
    return f"{value:.1%}" if metric.is_share else amount(value, metric, abs(value) / 10)


def unit(metric: Measure) -> str:
    return " percentage points" if metric.is_share else ""


def quoted(measure: Measure) -> str:
    return f'"{measure.label}"'


def _decimals_for(margin: float) -> int:
    """Return the decimals that show two digits of a margin of error, and no false precision."""
    return max(0, 1 - math.floor(math.log10(margin or 1)))
