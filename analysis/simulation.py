"""Studies whose truth is known, for testing the estimators."""

from dataclasses import dataclass

import numpy as np

from analysis.study import REPHRASED, Bools, Floats, Level, Measure, Observations, Study, Texts
from analysis.within import as_columns

_INTENTIONS = {
    "length": ("long", "short"),
    "formal": ("yes",),
    "fluent": ("yes",),
    "technical": ("yes",),
    "logical": ("yes",),
    "role": ("student", "programmer", "competitor"),
    "scenario": ("clearer", "improve", "specify"),
}
MODEL = "simulated"


@dataclass(frozen=True)
class Simulation:
    study: Study
    edges: frozenset[tuple[str, str]]
    effects: dict[tuple[str, str], float]  # total, by level's node and metric


def simulate(
    rng: np.random.Generator,
    *,
    n_problems: int = 200,
    prompts_per_problem: int = 12,
    n_features: int = 8,
    n_metrics: int = 3,
    n_proxies: int = 0,
    strength: float = 1.0,
    heterogeneity: float = 0.0,
    combination_shift: float = 0.0,
) -> Simulation:
    """Draw one model's study. Each feature and metric x, of problem p, follows

        x = strength * sum(weight * parent) + 2 * difficulty[p] + sum(slope[p] * level)
            + combination_shift * is_combination + N(0, 1)

    Difficulty confounds every pair of them. The slopes are N(0, heterogeneity²), so they make a
    problem's rows dependent without changing any average effect. A proxy is a feature plus N(0, 1).
    """
    levels = [Level(REPHRASED, "yes", "none", True)]
    levels += [Level(f, name, "none", True) for f, names in _INTENTIONS.items() for name in names]
    features = [f"feature_{i}" for i in range(n_features)]
    metrics = [f"metric_{i}" for i in range(n_metrics)]
    names = [level.node for level in levels] + features + metrics
    weights = strength * _draw_weights(rng, len(levels), n_features, n_metrics)
    total = np.linalg.inv(np.eye(len(names)) - weights)

    problems, place = np.divmod(np.arange(n_problems * prompts_per_problem), prompts_per_problem)
    is_combination = place > 1
    factors = _draw_factors(rng, place > 0, is_combination)
    design = as_columns([factors[level.factor] == level.name for level in levels], len(problems))
    slopes = rng.normal(0, heterogeneity, (n_problems, len(levels), n_features + n_metrics))
    shocks = rng.normal(size=(len(problems), n_features + n_metrics))
    shocks += np.einsum("rl,rlv->rv", design, slopes[problems])
    shocks += (2 * rng.normal(size=n_problems)[problems] + combination_shift * is_combination)[
        :, None
    ]
    columns = dict(zip(names, (np.hstack([design, shocks]) @ total).T, strict=True))
    values = {name: columns[name] for name in features + metrics}
    proxies = [f"proxy_{i}" for i in range(n_proxies)]
    for i, proxy in enumerate(proxies):
        values[proxy] = values[features[i % n_features]] + rng.normal(size=len(problems))

    study = Study(
        levels,
        [Measure(name, name) for name in features + proxies],
        [Measure(name, name, "higher") for name in metrics],
        {MODEL: Observations(problems, problems, is_combination, factors, values)},
    )
    edges = frozenset((names[source], names[target]) for source, target in np.argwhere(weights))
    effects = {
        (level.node, metric): float(total[i, names.index(metric)])
        for i, level in enumerate(levels)
        for metric in metrics
    }
    return Simulation(study, edges, effects)


def _draw_factors(
    rng: np.random.Generator, is_rephrased: Bools, is_combination: Bools
) -> dict[str, Texts]:
    factors = {REPHRASED: np.where(is_rephrased, "yes", "none")}
    for factor, names in _INTENTIONS.items():
        drawn = rng.choice(["none", *names], len(is_combination))
        factors[factor] = np.where(is_combination, drawn, "none")
    return {factor: column.astype(object) for factor, column in factors.items()}


def _draw_weights(
    rng: np.random.Generator, n_levels: int, n_features: int, n_metrics: int
) -> Floats:
    """Give a feature two levels as parents, a metric two features, and half of each one peer."""
    first_metric = n_levels + n_features
    size = first_metric + n_metrics
    weights = np.zeros((size, size))
    for node in range(n_levels, size):
        is_feature = node < first_metric
        earlier_tier = range(n_levels) if is_feature else range(n_levels, first_metric)
        weights[rng.choice(earlier_tier, 2, replace=False), node] = 1.0 if is_feature else 0.5
        if (peers := range(earlier_tier.stop, node)) and rng.random() < 0.5:
            weights[rng.choice(peers), node] = 0.5
    signed: Floats = weights * rng.uniform(0.6, 1.0, weights.shape)
    signed *= rng.choice([-1.0, 1.0], weights.shape)
    return signed
