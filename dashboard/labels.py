"""Plain words for the warehouse's names, and numbers as people write them."""

import functools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from analysis.dictionary import read_measures
from analysis.study import REPHRASED, Measure
from dashboard.data import Warehouse


@dataclass(frozen=True)
class Labels:
    measures: Mapping[str, Measure]  # metrics and features, in the dictionary's order
    descriptions: Mapping[str, str]  # of those, and the wording of each `factor=level`
    levels: Mapping[str, str]  # by `factor=level`

    def of(self, name: str) -> str:
        """Label a metric, a feature or a `factor=level`."""
        if name not in self.measures:
            return self.levels.get(name, name)
        label = self.measures[name].label
        return label if label == name else _capitalised(label)

    def hover(self, name: str) -> str:
        """Give the name that SQL knows it by, and what it means."""
        return f"{name}: {self.descriptions[name]}" if self.descriptions.get(name) else name

    def in_order(self, names: Iterable[str]) -> list[str]:
        """Put names in the study's own order, where correctness is first, each once."""
        wanted = dict.fromkeys(names)
        known = [name for name in (*self.levels, *self.measures) if name in wanted]
        return list(dict.fromkeys([*known, *wanted]))

    def value(self, name: str, value: float) -> str:
        """Write a metric's own value: `41.2%` or `3.21`."""
        if pd.isna(value):
            return ""
        return f"{value:.1%}" if self.measures[name].is_share else number(value)

    def change(self, name: str, change: float, *, unit: bool = True) -> str:
        """Write a change in a metric: `+4.1 points` or `-0.32`."""
        if pd.isna(change):
            return ""
        if not self.measures[name].is_share:
            return number(change, signed=True)
        points = 100 * change
        digits = f"{points:+.1f}" if abs(points) >= 0.05 else f"{points:+.1g}"
        return (digits if abs(points) > 1e-4 else "0") + " points" * unit

    def interval(self, name: str, low: float, high: float) -> str:
        if pd.isna(low):
            return ""
        return f"{self.change(name, low, unit=False)} to {self.change(name, high, unit=False)}"


@functools.lru_cache(maxsize=4)
def load_labels(warehouse: Warehouse) -> Labels:
    with warehouse.connect() as db:
        measures = {each.name: each for each in read_measures(db)}
    meanings = warehouse.query("select name, description from marts.dictionary").fillna("")
    descriptions, levels = dict(zip(meanings.name, meanings.description, strict=True)), {}
    for row in warehouse.query("from marts.factors").fillna({"wording": ""}).itertuples():
        node = f"{row.factor}={row.level}"
        levels[node], descriptions[node] = _level_label(row.factor, row.level), row.wording
    return Labels(measures, descriptions, levels)


def number(value: float, *, signed: bool = False) -> str:
    """Write three digits, or every digit before the point."""
    if abs(value) < 1e-12:
        return "0"
    if abs(value) < 1e-5:
        return f"{value:{'+' * signed}.1e}"
    decimals = max(0, 2 - math.floor(math.log10(abs(value))))
    return f"{value:{'+' * signed},.{decimals if abs(value) >= 0.1 else decimals - 1}f}"


def _level_label(factor: str, level: str) -> str:
    if factor == REPHRASED and level in ("yes", "none"):
        return "Plain rephrasing" if level == "yes" else "Original prompt"
    return _capitalised(factor if level == "yes" else f"{factor}: {level}")


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
