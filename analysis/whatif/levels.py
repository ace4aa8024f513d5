"""The terms of the levels: the experiment's own effects, so that a what-if agrees with them."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from analysis.effects import Effect
from analysis.estimates import Estimate
from analysis.mediation import Explanation
from analysis.regression import Regression
from analysis.study import REPHRASED, Floats, Level, Measure, Observations, Study
from analysis.whatif.terms import COMBINATION, Term
from analysis.within import Groups, as_columns, design_matrix, residuals

_FALSE_ALARM_RATE = 0.01
_NOT_ADDITIVE = "the levels do not simply add up on this metric, so their sum can be well off"


def level_terms(
    model: str,
    study: Study,
    effects: Sequence[Effect],
    explanations: Mapping[tuple[Level, Measure], Explanation],
) -> Iterator[Term]:
    effects = [effect for effect in effects if effect.model == model]
    for effect in effects:
        yield Term(effect.metric.name, effect.level.node, effect.estimate, no_interval=effect.note)
    for (level, metric), explanation in explanations.items():
        for mediator in (each for each in explanation.mediators if each.slope.is_in_graph):
            yield Term(metric.name, level.node, mediator.effect, via=mediator.feature.name)

    regressions: dict[bytes, Regression] = {}  # most metrics are known on the same rows
    for metric in study.metrics:
        values = {e.level: e.value for e in effects if e.metric == metric and e.value is not None}
        if not values:
            continue
        rows = study.models[model].complete(metric.name)
        design = design_matrix(rows, study.levels)
        if (key := study.models[model].measured(metric.name).tobytes()) not in regressions:
            regressions[key] = Regression(design, rows.problems)
        outcome = Groups(rows.blocks).deviations(rows.values[metric.name])
        # Where the indicator has no coefficient of its own, the levels' effects include it.
        coefficient = regressions[key].fit(outcome)[-1]
        yield Term(
            metric.name,
            COMBINATION,
            coefficient.estimate if coefficient else Estimate(0.0, np.zeros(1), math.inf),
            caution=None if _adds_up(rows, design, outcome, values) else _NOT_ADDITIVE,
        )


def _adds_up(
    rows: Observations, design: Floats, outcome: Floats, effects: Mapping[Level, float]
) -> bool:
    """Test whether the sum of the levels' effects bends with its size (Tukey) or their number."""
    levels = [level for level in effects if level.factor != REPHRASED]
    indicators = as_columns([rows.has(each.factor, each.name) for each in levels], len(rows))
    summed = indicators @ np.array([effects[level] for level in levels])
    summed /= np.abs(summed).max() or 1.0
    bends = np.column_stack([summed**2, summed * indicators.sum(axis=1)])
    left = residuals(np.column_stack([outcome, Groups(rows.blocks).deviations(bends)]), design)
    tests = [Regression(left[:, [i]], rows.problems).fit(left[:, 0])[0] for i in (1, 2)]
    bar = _FALSE_ALARM_RATE / len(tests)
    return all(test.estimate.interval().p_value > bar for test in tests if test)
