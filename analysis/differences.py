"""Whether two models respond differently to one level.

That one model has a finding and another has none says little. This tests the gap itself, paired by
problem, on the problems that both models answered.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from analysis.effects import Effect, effects_on
from analysis.estimates import Estimate, q_values
from analysis.study import Ints, Study


@dataclass(frozen=True)
class Difference:
    effect: Effect
    other: Effect
    gap: Estimate  # the effect minus the other
    q_value: float | None = None

    def reversed(self) -> "Difference":
        return Difference(self.other, self.effect, self.gap.scaled(-1), self.q_value)


def compare_models(study: Study, effects: Sequence[Effect]) -> list[Difference]:
    """Return each comparison from both sides, with q-values that count it once."""
    differences = [
        difference
        for pair in combinations(study.models, 2)
        for difference in _compare(*pair, study, effects)
    ]
    adjusted = q_values([difference.gap.interval() for difference in differences])
    tested = [replace(each, q_value=q) for each, q in zip(differences, adjusted, strict=True)]
    return tested + [difference.reversed() for difference in tested]


def _compare(
    first: str, second: str, study: Study, effects: Sequence[Effect]
) -> Iterator[Difference]:
    shared = np.intersect1d(_answered(first, study), _answered(second, study))

    def on_shared(model: str) -> list[Effect]:
        if len(shared) == len(_answered(model, study)):
            return [effect for effect in effects if effect.model == model]
        rows = study.models[model].only(*(metric.name for metric in study.metrics))
        rows = rows.where(np.isin(rows.problems, shared))
        return list(effects_on(study.metrics, model, rows, study.levels))

    for effect, other in zip(on_shared(first), on_shared(second), strict=True):
        if gap := effect.minus(other):
            yield Difference(effect, other, gap)


def _answered(model: str, study: Study) -> Ints:
    rows = study.models[model]
    return np.unique(rows.problems[rows.measured(*(metric.name for metric in study.metrics))])
