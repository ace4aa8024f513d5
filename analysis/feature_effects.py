"""What a feature of the prompt does to a metric, by double machine learning (EconML).

Nobody randomised the features. These estimates assume that no unmeasured property of the prompt
drives both the feature and the metric.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from analysis.bends import affordable_pieces, bends_of
from analysis.effects import Effect
from analysis.estimates import Estimate
from analysis.graph.data import GraphData
from analysis.graph.rules import Pair
from analysis.graph.suspects import find_carriers, find_controls, find_leads
from analysis.regression import Regression
from analysis.study import Floats, Ints, Level, Measure, Observations, Study
from analysis.within import Groups, as_columns, design_matrix, draw_folds

# With fewer problems, the features that reach the graph are often those whose effect luck inflated.
EXPLORATORY_BELOW = 100
_FOLDS = 5
# In standard errors. An effect this far past the bar for an edge would pass it with any luck.
_SAFELY_PAST = 2.0


@dataclass(frozen=True)
class FeatureEffect:
    """The change in a metric per unit of a feature, with the levels and other features held."""

    model: str
    feature: Measure
    metric: Measure
    estimate: Estimate
    n_problems: int
    is_in_graph: bool  # or else only a lead

    @property
    def is_exploratory(self) -> bool:
        return self.n_problems < EXPLORATORY_BELOW or not self.is_in_graph


def estimate_feature_effects(
    model: str,
    study: Study,
    candidates: GraphData,
    edges: Collection[Pair],
    effects: Sequence[Effect],
    seed: int,
) -> Iterator[FeatureEffect]:
    """Yield the effect of each feature that the graph leads to a metric, or else of some leads."""
    features = {feature.name: feature for feature in study.features}
    rng = np.random.default_rng(seed % 2**64)
    for metric in (each for each in study.metrics if each.name in candidates.places):
        carriers = find_carriers(metric.name, candidates, edges)
        moved_by = [
            e.level for e in effects if (e.model, e.metric) == (model, metric) and e.is_finding
        ]
        if not (causes := carriers or find_leads(moved_by, metric.name, candidates, edges)):
            continue
        controls = find_controls(metric.name, causes, candidates, edges)
        rows = study.models[model].complete(metric.name, *causes, *controls)
        estimates = double_ml(rows, study.levels, metric.name, causes, controls, rng)
        n_problems = len(Groups(rows.problems))
        for cause, found in zip(causes, estimates, strict=True):
            if found:
                estimate = (
                    allowing_for_choice(found, len(causes), candidates) if carriers else found
                )
                yield FeatureEffect(
                    model, features[cause], metric, estimate, n_problems, bool(carriers)
                )


def allowing_for_choice(estimate: Estimate, n_chosen: int, candidates: GraphData) -> Estimate:
    """Widen the error of an effect that may have reached the graph only because luck inflated it.

    The level is Benjamini and Yekutieli's (2005) for intervals on a few chosen among many.
    """
    wald = (estimate.value / estimate.std_error) ** 2
    score = wald / (1 + wald / len(candidates.problems))  # the form in which an edge is tested
    if math.sqrt(score) > math.sqrt(candidates.threshold) + _SAFELY_PAST:
        return estimate
    tails = np.array([n_chosen / len(candidates.tier("feature")), 1]) * 0.025
    wide, usual = special.stdtrit(estimate.freedom, tails)
    return replace(estimate, errors=estimate.errors * float(wide / usual))


def double_ml(
    rows: Observations,
    levels: Sequence[Level],
    metric: str,
    causes: Sequence[str],
    controls: Sequence[str],
    rng: np.random.Generator,
) -> list[Estimate | None]:
    """Return each cause's average slope within problems, cross-fitted and clustered by problem.

    The levels and bent lines in the controls predict both sides. EconML's intervals take rows to be
    independent, so the errors come from our own regression of its residuals.
    """
    blocks, values = Groups(rows.blocks), rows.values
    pieces = affordable_pieces(len(rows), len(causes) + len(controls))
    bends = {name: bends_of(values[name], pieces) for name in (*causes, *controls)}

    def curves(names: Sequence[str]) -> Floats:
        lines = as_columns([values[name] for name in names], len(rows))
        return blocks.deviations(np.hstack([lines, *(bends[name].columns for name in names)]))

    treatments, held = curves(causes), np.hstack([design_matrix(rows, levels), curves(controls)])
    scales, folds = _scales(treatments), draw_folds(rows.problems, _FOLDS, rng)
    slopes, outcome_left, treatments_left = _cross_fit(
        blocks.deviations(values[metric]), treatments / scales, held / _scales(held), folds
    )
    slopes /= scales
    clustered = Regression(treatments_left, rows.problems).fit(outcome_left)
    straight = np.linalg.lstsq(treatments_left[:, : len(causes)], np.ravel(outcome_left))[0]

    estimates: list[Estimate | None] = []
    bend_slopes = slopes[len(causes) :]
    for name, slope, scale, coefficient in zip(causes, slopes, scales, clustered, strict=False):
        own, bend_slopes = np.split(bend_slopes, [bends[name].slopes.shape[1]])
        average = Estimate(float(slope), bends[name].averaging_errors(own, rows.problems), math.inf)
        noise = coefficient and replace(coefficient.estimate, value=0.0).scaled(1 / float(scale))
        line = float(straight[len(estimates)] / scale)
        estimates.append(_allowing_for_curve(average + noise, line) if noise else None)
    return estimates


def _allowing_for_curve(estimate: Estimate, straight_slope: float) -> Estimate:
    """Where the bends decide the answer, so does how well they fit: count the variance twice."""
    interval = estimate.interval()
    if not interval.low <= straight_slope <= interval.high:
        return replace(estimate, errors=estimate.errors * math.sqrt(2))
    return estimate


def _cross_fit(
    outcome: Floats, treatments: Floats, held: Floats, folds: Ints
) -> tuple[Floats, Floats, Floats]:
    """Return the slopes, and what the held columns leave of the outcome and of the treatments."""
    from econml.dml import LinearDML  # takes seconds to import
    from sklearn.linear_model import Ridge

    learner = Ridge(alpha=0.1, fit_intercept=False)
    splits = [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(_FOLDS)]
    dml = LinearDML(model_y=learner, model_t=learner, cv=splits, random_state=0)
    dml.fit(outcome, treatments, W=held, cache_values=True, inference=None)
    outcome_left, treatments_left, *_ = dml.residuals_
    return np.ravel(dml.const_marginal_effect()), outcome_left, treatments_left


def _scales(columns: Floats) -> Floats:
    spreads = columns.std(axis=0)
    return np.where(spreads > 0, spreads, 1.0)
