"""The paper's RQ1: how well the levels and the original prompt's features predict each metric.

The original's features identify the problem, so when rows are split at random, a predictor looks
up how the problem's other rows did. That is the paper's table. The other two splits hold out whole
problems.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from analysis.study import MIN_PROBLEMS, Bools, Floats, Ints, Level, Observations, Study
from analysis.within import Groups, as_columns, design_matrix, draw_folds

Split = Literal["rows", "problems", "within"]

_FOLDS = 5
_PENALTIES = np.logspace(-1, 6, 15)


@dataclass(frozen=True)
class GraphFit:
    model: str
    metric: str
    split: Split
    r2: float
    mse: float  # of the standardised metric
    r2_own_features: float  # when each prompt's own features are known too
    ceiling: float | None  # the R² of a predictor that misses only the luck of sampling


def measure_fit(model: str, study: Study, features: Sequence[str], seed: int) -> Iterator[GraphFit]:
    """Cross-validate a predictor of each metric from the levels and the graph's features."""
    rng = np.random.default_rng(seed % 2**64)
    for metric in (metric.name for metric in study.metrics):
        rows = study.models[model].complete(metric, *features)
        if not len(rows):
            continue
        blocks, outcome = Groups(rows.blocks), rows.values[metric]
        change = blocks.deviations(outcome)
        if Groups(rows.problems).varies(change).sum() < MIN_PROBLEMS:
            continue
        own = as_columns([rows.values[name] for name in features], len(rows))
        originals = _original_features(rows, study.levels, own)
        levels = as_columns([rows.has(each.factor, each.name) for each in study.levels], len(rows))
        levels = np.column_stack([levels, rows.is_combination])
        by_problem = draw_folds(rows.problems, _FOLDS, rng)
        folds: Mapping[Split, Ints] = {
            "rows": rng.permutation(len(rows)) % _FOLDS,
            "problems": by_problem,
        }

        noise = study.sampling_variances.get((model, metric))
        for split, fold in folds.items():
            mse, own_mse = (
                _error_of_metric(outcome, inputs, originals, rows.blocks, fold)
                for inputs in (levels, np.hstack([levels, own - originals]))
            )
            yield GraphFit(
                model, metric, split, 1 - mse, mse, 1 - own_mse, _ceiling(noise, outcome)
            )

        design = design_matrix(rows, study.levels)
        mse, own_mse = (
            _error_of_change(change, inputs, by_problem)
            for inputs in (design, np.hstack([design, blocks.deviations(own)]))
        )
        # Subtracting a problem's mean takes one row's worth of the noise with it.
        ceiling = _ceiling(noise and noise * (1 - len(blocks) / len(rows)), change)
        yield GraphFit(model, metric, "within", 1 - mse, mse, 1 - own_mse, ceiling)


def _original_features(rows: Observations, levels: Sequence[Level], own: Floats) -> Floats:
    """Give each row the features of its problem's prompt at the reference levels, or their mean."""
    blocks = Groups(rows.blocks)
    is_original = rows.is_original(levels)
    has_original = np.repeat(blocks.sums(is_original.astype(np.float64)) > 0, blocks.sizes)
    weights = (is_original | ~has_original)[:, None].astype(np.float64)
    return np.repeat(blocks.sums(own * weights) / blocks.sums(weights), blocks.sizes, axis=0)


def _error_of_change(change: Floats, inputs: Floats, folds: Ints) -> float:
    predicted = np.zeros_like(change)
    for is_train in (folds != fold for fold in range(_FOLDS)):
        predicted[~is_train] = inputs[~is_train] @ _ridge(inputs[is_train], change[is_train])
    return float(np.mean((change - predicted) ** 2) / change.var())


def _error_of_metric(
    outcome: Floats, inputs: Floats, originals: Floats, blocks: Ints, folds: Ints
) -> float:
    predicted = np.zeros_like(outcome)
    groups = Groups(blocks)
    looks = originals[np.cumsum(groups.sizes) - 1]
    twins = np.repeat(np.unique(looks, axis=0, return_inverse=True)[1], groups.sizes)
    for is_train in (folds != fold for fold in range(_FOLDS)):
        seen = Groups(blocks[is_train])
        slopes = _ridge(seen.deviations(inputs[is_train]), seen.deviations(outcome[is_train]))
        guess = inputs @ slopes
        # Each problem counts once here, or the penalty would be tuned as if there were many more.
        baselines = seen.sums((outcome - guess)[is_train]) / seen.sizes
        traits = seen.sums(originals[is_train]) / seen.sizes[:, None]
        slopes = _ridge(traits - traits.mean(axis=0), baselines - baselines.mean())
        guess += baselines.mean() + (originals - traits.mean(axis=0)) @ slopes
        guess += _remembered(outcome - guess, twins, is_train)
        predicted[~is_train] = guess[~is_train]
    return float(np.mean((outcome - predicted) ** 2) / outcome.var())


def _remembered(residuals: Floats, twins: Ints, is_train: Bools) -> Floats:
    """Return the shrunken mean residual of the training rows whose original looks the same."""
    size = int(twins.max()) + 1
    counts = np.bincount(twins[is_train], minlength=size)
    means = np.bincount(twins[is_train], residuals[is_train], size) / np.maximum(counts, 1)
    spread = ((residuals - means[twins])[is_train] ** 2).sum()
    noise = spread / max(counts.sum() - np.count_nonzero(counts), 1)
    signal = counts * max(residuals[is_train].var() - noise, 0.0)
    remembered: Floats = means * signal / np.maximum(signal + noise, np.finfo(np.float64).tiny)
    return remembered[twins]


def _ridge(inputs: Floats, outcome: Floats) -> Floats:
    """Fit centred data, with the penalty that generalised cross-validation prefers."""
    gram = inputs.T @ inputs
    scales = np.sqrt(gram.diagonal() / len(outcome))
    scales = np.where(scales > 0, scales, np.inf)
    values, vectors = np.linalg.eigh(gram / np.outer(scales, scales))
    projections = vectors.T @ (inputs.T @ outcome / scales)
    inverses = 1 / (values + _PENALTIES[:, None])
    errors = outcome @ outcome - (projections**2 * inverses * (2 - values * inverses)).sum(axis=1)
    freedom = np.maximum(len(outcome) - 1 - (values * inverses).sum(axis=1), 1e-9)
    slopes: Floats = vectors @ (projections * inverses[np.argmin(errors / freedom**2)]) / scales
    return slopes


def _ceiling(noise: float | None, outcome: Floats) -> float | None:
    return None if noise is None else max(1 - noise / float(outcome.var()), 0.0)
