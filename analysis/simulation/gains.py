"""Studies in which the best wording's gain is known. A program of problem p is solved with chance

    base[p] + rephrasing + sum((weight + slope[p]) * level) / (1 + saturation * (intentions - 1))
        + sum(weight * pair) + the prompt's own luck

cut off at 0 and 1. With `through_features`, weights and luck reach the metric by two features.
"""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.simulation.sampling import MODEL
from analysis.simulation.world import INTENTIONS, LEVELS, PROMPTS_PER_PROBLEM, Prompts
from analysis.study import REPHRASED, Floats, Measure, Observations, Study

SOLVED = Measure("solved", "solved", "higher", is_share=True)
WORDINGS = [
    {factor: level for factor, level in zip(INTENTIONS, levels, strict=True) if level != "none"}
    or {REPHRASED: "yes"}
    for levels in itertools.product(*(["none", *names] for names in INTENTIONS.values()))
]

_BASE_RATES = (0.2, 0.7)
_LUCK = 0.06
_SLOPE_SPREAD = 0.02
_SAMPLES = 3
_IDLE_FEATURES = 6


@dataclass(frozen=True)
class Response:
    weights: Floats  # by level and feature
    saturation: float
    pairs: Mapping[tuple[int, int], float]

    def pushes(self, levels: Floats) -> Floats:
        """Return what each row's levels add to the chance, by feature."""
        pushes: Floats = self.damped(levels) @ self.weights
        for (i, j), weight in self.pairs.items():
            pushes[:, 0] += weight * levels[:, i] * levels[:, j]
        return pushes

    def damped(self, levels: Floats) -> Floats:
        others = np.maximum(levels[:, 1:].sum(axis=1, keepdims=True) - 1, 0)
        return np.column_stack([levels[:, 0], levels[:, 1:] / (1 + self.saturation * others)])

    def gain(self, wording: Mapping[str, str]) -> float:
        """Return the true change from the original, over many problems."""
        if not wording:
            return 0.0
        rng, levels = np.random.default_rng(0), _indicators([wording])
        base = rng.uniform(*_BASE_RATES, 4000) + rng.normal(0, _LUCK, 4000)
        slopes = rng.normal(0, _SLOPE_SPREAD * np.linalg.norm(self.damped(levels)), 4000)
        # With each draw's mirror image, the slopes add no error of their own.
        both = np.clip(base + self.pushes(levels).sum() + np.array([slopes, -slopes]), 0, 1)
        return float(both.mean() - np.clip(base, 0, 1).mean())

    @property
    def best(self) -> Mapping[str, str]:
        return WORDINGS[int(self.pushes(_indicators(WORDINGS)).sum(axis=1).argmax())]


def draw_response(
    rng: np.random.Generator, best_gain: float, saturation: float = 0.0, n_pairs: int = 0
) -> Response:
    """Give every level a normal weight, scaled so that the best wording adds `best_gain`."""
    meeting = [
        (i, j)
        for i, j in itertools.combinations(range(1, len(LEVELS)), 2)
        if LEVELS[i].factor != LEVELS[j].factor
    ]
    while True:
        pairs = {
            meeting[i]: rng.choice([-3.0, 3.0]) for i in rng.permutation(len(meeting))[:n_pairs]
        }
        drawn = Response(rng.normal(size=(len(LEVELS), 2)), saturation, pairs)
        if (best := drawn.pushes(_indicators(WORDINGS)).sum(axis=1).max()) > 1:
            scale = best_gain / best
            return Response(
                drawn.weights * scale, saturation, {pair: w * scale for pair, w in pairs.items()}
            )


def draw_gains_study(
    rng: np.random.Generator, response: Response, n_problems: int, *, through_features: bool
) -> Study:
    """The features are always there. Without `through_features` they move, but to no effect."""
    problems, place = np.divmod(np.arange(n_problems * PROMPTS_PER_PROBLEM), PROMPTS_PER_PROBLEM)
    prompts = Prompts.draw(rng, place > 0, place > 1)
    levels = prompts.indicators()
    causes = response.pushes(levels) + rng.normal(0, _LUCK / 2**0.5, (len(levels), 2))
    slopes = rng.normal(0, _SLOPE_SPREAD, (n_problems, len(LEVELS)))[problems]
    chance = rng.uniform(*_BASE_RATES, n_problems)[problems] + causes.sum(axis=1)
    chance += (slopes * response.damped(levels)).sum(axis=1)

    columns = levels @ rng.normal(size=(len(LEVELS), _IDLE_FEATURES))
    columns += rng.normal(size=columns.shape)
    if through_features:
        columns = np.column_stack([columns, causes])
    features = {f"feature_{i}": column for i, column in enumerate(columns.T)}
    solved = rng.binomial(_SAMPLES, np.clip(chance, 0, 1)) / _SAMPLES
    values = features | {SOLVED.name: solved}
    rows = Observations(problems, problems, prompts.is_combination, prompts.factors, values)
    return Study(LEVELS, [Measure(name, name) for name in features], [SOLVED], {MODEL: rows})


def _indicators(wordings: Sequence[Mapping[str, str]]) -> Floats:
    return np.array(
        [
            [level.factor == REPHRASED or each.get(level.factor) == level.name for level in LEVELS]
            for each in wordings
        ],
        dtype=np.float64,
    )
