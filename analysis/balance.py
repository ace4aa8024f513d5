"""Whether the prompts that were measured still look like the random design that was planned."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy import special

from analysis.phrases import listed
from analysis.study import REPHRASED, Check, Floats, Observations, Study
from analysis.within import as_columns

_FALSE_ALARM_RATE = 0.01


def check_balance(model: str, study: Study) -> Iterator[Check]:
    """Test that each randomised factor uses its levels equally, and apart from other factors."""
    counts = _level_indicators(_assigned_rows(model, study), study)
    if not counts:
        return
    p_values = {}
    for factor, columns in counts.items():
        seen = columns.sum(axis=0)
        p_value = _chi_square(seen, np.full_like(seen, seen.mean()), len(seen) - 1)
        p_values[f"the levels of {factor} are not used equally"] = p_value if seen.all() else 0.0
    for first, second in combinations(counts, 2):
        table = counts[first].T @ counts[second]
        table = table[table.any(axis=1)][:, table.any(axis=0)]
        if min(table.shape) > 1:
            expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
            freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
            p_values[f"{first} goes with {second}"] = _chi_square(table, expected, freedom)

    faults = [fault for fault, p in p_values.items() if p < _FALSE_ALARM_RATE / len(p_values)]
    detail = "Levels are used about equally, and factors vary apart from each other."
    if faults:
        detail = f"Among the measured prompts, {listed(faults)}."
    yield Check(model, "design_balance", not faults, detail)


def _assigned_rows(model: str, study: Study) -> Observations:
    """Return the measured rows whose levels the design chose: the combinations, if it has any."""
    rows = study.models[model]
    assigned = rows.is_combination | ~rows.is_combination.any()
    return rows.where(assigned & rows.measured(*(metric.name for metric in study.metrics)))


def _level_indicators(rows: Observations, study: Study) -> dict[str, Floats]:
    names: dict[str, list[str]] = {}
    for level in study.levels:
        if level.randomised and level.factor != REPHRASED:
            names.setdefault(level.factor, [level.reference]).append(level.name)
    indicators = {
        factor: as_columns([rows.has(factor, name) for name in levels], len(rows))
        for factor, levels in names.items()
    }
    return {factor: columns for factor, columns in indicators.items() if columns.any()}


def _chi_square(seen: Floats, expected: Floats, freedom: int) -> float:
    return float(special.chdtrc(freedom, ((seen - expected) ** 2 / expected).sum()))
