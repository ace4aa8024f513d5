"""The paper's Algorithm 1: which metrics an intention moves most, and through which features.

The paper credits each ancestor with its total effect, which counts a chain of features twice. Here
a mediator gets the intention's shift in it, times its effect with the other features held.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add, sub

from analysis.effects import Effect, effects_on
from analysis.estimates import Estimate
from analysis.feature_effects import FeatureEffect
from analysis.study import Level, Measure, Study

_FALSE_ALARM_RATE = 0.05


@dataclass(frozen=True)
class Mediator:
    shift: Estimate  # of the feature, by the intention
    slope: FeatureEffect

    @property
    def feature(self) -> Measure:
        return self.slope.feature

    @property
    def effect(self) -> Estimate:
        return self.shift * self.slope.estimate


@dataclass(frozen=True)
class Explanation:
    metric: Measure
    metric_rank: int  # 1 for the metric that moves most, in its standard deviations
    effect: Estimate
    mediators: Sequence[Mediator]  # strongest first
    note: str | None  # why there are none

    @property
    def unexplained(self) -> Estimate:
        return reduce(sub, (mediator.effect for mediator in self.mediators), self.effect)

    @property
    def aligned(self) -> list[Mediator]:
        """The mediators that do not work against the effect."""
        return [each for each in self.mediators if each.effect.value * self.effect.value > 0]

    @property
    def leading(self) -> list[Mediator]:
        """Those of them that clearly carry some of it."""
        bar = _FALSE_ALARM_RATE / max(len(self.mediators), 1)
        return [each for each in self.aligned if each.effect.interval().p_value < bar]

    @property
    def is_exploratory(self) -> bool:
        return any(mediator.slope.is_exploratory for mediator in self.mediators)


class Explainer:
    """One model's effects, ready to be explained."""

    def __init__(
        self, model: str, study: Study, effects: Sequence[Effect], slopes: Sequence[FeatureEffect]
    ) -> None:
        features = list(dict.fromkeys(slope.feature for slope in slopes))
        shifts = effects_on(features, model, study.models[model], study.levels)
        self._effects = {(e.level, e.metric): e for e in [*effects, *shifts] if e.model == model}
        self._metrics, self._slopes = study.metrics, slopes

    def explain(self, levels: Sequence[Level]) -> Iterator[Explanation]:
        """Explain one level, or a combination taken as the sum of its levels, metric by metric."""
        totals = {each: total for each in self._metrics if (total := self._total(levels, each))}

        def size(metric: Measure) -> float:
            return abs(sum(self._effects[level, metric].standardised or 0.0 for level in levels))

        for rank, metric in enumerate(sorted(totals, key=size, reverse=True), start=1):
            yield Explanation(metric, rank, totals[metric], *self._mediators(levels, metric))

    def _mediators(
        self, levels: Sequence[Level], metric: Measure
    ) -> tuple[list[Mediator], str | None]:
        if any(level.is_template for level in levels):
            return [], "a template changes all its words at once, so no one feature can be credited"
        mediators = [
            Mediator(shift, slope)
            for slope in self._slopes
            if slope.metric == metric and (shift := self._total(levels, slope.feature))
        ]
        mediators.sort(key=lambda mediator: -abs(mediator.effect.value))
        return mediators, None if mediators else "no measured feature is linked to this metric"

    def _total(self, levels: Sequence[Level], measure: Measure) -> Estimate | None:
        effects = [self._effects[level, measure] for level in levels]
        parts = [effect.estimate for effect in effects if effect.estimate and effect.interval]
        return reduce(add, parts) if len(parts) == len(levels) else None


def explain_findings(
    model: str, study: Study, effects: Sequence[Effect], slopes: Sequence[FeatureEffect]
) -> dict[tuple[Level, Measure], Explanation]:
    """Explain only what the experiment found, since an explanation of noise is noise."""
    explainer = Explainer(model, study, effects, slopes)
    found = {(e.level, e.metric) for e in effects if e.model == model and e.is_finding}
    return {
        (level, explanation.metric): explanation
        for level in study.levels
        for explanation in explainer.explain([level])
        if (level, explanation.metric) in found
    }
