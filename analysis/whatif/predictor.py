"""Predicting the change that a rewording makes, from the change in its features alone.

A ridge regression within problems gives each prompt a score. Everything that is reported comes
from problems that the score was not fitted on: whether it has any skill, the average change of
prompts with that score, and how far single prompts scatter around it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.estimates import Estimate
from analysis.regression import Regression
from analysis.study import MIN_PROBLEMS, Floats, Ints, Study
from analysis.whatif.rewordings import Rewordings, rows_by_metrics
from analysis.within import Groups, draw_folds

_FOLDS = 5
_PENALTIES = np.logspace(-4, 2, 7)  # for columns of unit length
# Folds share their training rows and the best penalty is picked, so the test is too easily passed.
_SKILL_P_VALUE = 0.001
_LIGHTEST_SHARE = 0.05


@dataclass(frozen=True)
class Predictor:
    metric: str
    residual_low: float  # 95% of held-out changes lie within these two of their prediction
    residual_high: float
    r2: float  # within held-out problems
    # The rest is there only if it has skill.
    features: Sequence[str] = ()
    weights: Floats | None = None  # by fold and feature
    intercept: Estimate | None = None
    slope: Estimate | None = None
    scales: Sequence[float] = ()  # each feature's largest change
    lightest: float = 0.0  # the distance from their original that nearly all rewordings went

    def depth(self, changes: Floats) -> float:
        """Return how much of a rewording an edit is: 0 for none, and 1 for one like the study's."""
        if not self.lightest:
            return 1.0
        return min(1.0, float(_distances(changes, self.scales)) / self.lightest)

    def predict(self, changes: Floats, depth: float = 1.0) -> Estimate | None:
        """Return the average change of prompts like this one, whose features changed so.

        The intercept is what rewording at all does, and counts as far as the edit has `depth`.
        """
        if self.weights is None or not self.intercept or not self.slope:
            return None
        scores = self.weights @ changes
        estimate = self.intercept.scaled(depth) + self.slope.scaled(float(scores.mean()))
        # The folds disagree about an unusual prompt. Their spread is a jackknife of the score.
        doubt = self.slope.value * (scores - scores.mean()) * np.sqrt(1 - 1 / len(scores))
        return replace(estimate, errors=np.append(estimate.errors, doubt))


def fit_predictors(
    model: str, study: Study, features: Sequence[str], seed: int
) -> Iterator[Predictor]:
    """Yield a predictor for each metric that varies in enough problems, from these features."""
    rows = study.models[model]
    if not features:
        return
    rng = np.random.default_rng(seed % 2**64)
    for its_rows, metrics in rows_by_metrics(rows.where(rows.measured(*features)), study):
        rewordings = Rewordings(its_rows, study.levels)
        problems, blocks = rewordings.rows.problems, rewordings.blocks
        n_varying = Groups(problems).varies(blocks.deviations(rewordings.changes(metrics))).sum(0)
        metrics = [name for name, n in zip(metrics, n_varying, strict=True) if n >= MIN_PROBLEMS]
        if not metrics:
            continue
        inputs, outcomes = rewordings.changes(features), rewordings.changes(metrics)
        folds = draw_folds(problems, _FOLDS, rng)
        weights = _ridge_by_fold(blocks.deviations(inputs), blocks.deviations(outcomes), folds)
        scales = np.abs(inputs).max(axis=0).tolist()
        distances = _distances(inputs, scales)
        lightest = np.quantile(distances[distances > 0], _LIGHTEST_SHARE) if any(scales) else 0
        for metric, outcome, own in zip(metrics, outcomes.T, weights, strict=True):
            scores = np.einsum("rf,rf->r", inputs, own[folds])
            predictor = _calibrated(metric, rewordings, scores, outcome)
            if predictor.slope:
                predictor = replace(predictor, features=features, weights=own)
                predictor = replace(predictor, scales=scales, lightest=float(lightest))
            yield predictor


def _distances(changes: Floats, scales: Sequence[float]) -> Floats:
    distances: Floats = (np.abs(changes) / [each or np.inf for each in scales]).sum(axis=-1)
    return distances


def _ridge_by_fold(inputs: Floats, outcomes: Floats, folds: Ints) -> Floats:
    """Return weights by outcome, left-out fold and input, at the penalty that predicts best."""
    lengths = np.linalg.norm(inputs, axis=0)
    lengths = np.where(lengths > 0, lengths, np.inf)
    parts = [(inputs[folds == k] / lengths, outcomes[folds == k]) for k in range(_FOLDS)]
    moments, crossed = [x.T @ x for x, _ in parts], [x.T @ y for x, y in parts]
    weights = np.empty((len(_PENALTIES), outcomes.shape[1], _FOLDS, inputs.shape[1]))
    errors = np.zeros(weights.shape[:2])
    for k, (x, y) in enumerate(parts):
        sizes, vectors = np.linalg.eigh(sum(moments) - moments[k])
        projections = (sum(crossed) - crossed[k]).T @ vectors
        weights[:, :, k] = projections / (sizes + _PENALTIES[:, None, None]) @ vectors.T
        errors += ((weights[:, :, k] @ x.T - y.T) ** 2).sum(axis=2)
    best: Floats = weights[errors.argmin(axis=0), np.arange(outcomes.shape[1])] / lengths
    return best


def _calibrated(metric: str, rewordings: Rewordings, scores: Floats, outcome: Floats) -> Predictor:
    """Fit the line from held-out scores to observed changes, if the scores show skill."""
    problems, stretch = rewordings.rows.problems, rewordings.stretch
    guessed, seen = (rewordings.blocks.deviations(each) for each in (scores, outcome))
    r2 = 1 - float(np.mean((seen - guessed) ** 2) / seen.var())
    [skill] = Regression(guessed[:, None] / (guessed.std() or 1), problems).fit(seen)

    is_used = stretch > 0
    scores, outcome = (scores * stretch)[is_used], (outcome * stretch)[is_used]
    scale = float(scores.std()) or 1.0
    line = np.column_stack([np.ones(len(scores)), scores / scale])
    intercept, slope = Regression(line, problems[is_used]).fit(outcome)
    has_skill = r2 > 0 and skill and skill.estimate.interval().p_value < _SKILL_P_VALUE
    if not (has_skill and intercept and slope and slope.estimate.value > 0):
        return Predictor(metric, *_middle(outcome), r2)
    left = outcome - line @ np.array([intercept.estimate.value, slope.estimate.value])
    return Predictor(
        metric,
        *_middle(left),
        r2,
        intercept=intercept.estimate,
        slope=slope.estimate.scaled(1 / scale),
    )


def _middle(values: Floats) -> tuple[float, float]:
    low = np.quantile(values, 0.025, method="lower")
    return float(low), float(np.quantile(values, 0.975, method="higher"))
