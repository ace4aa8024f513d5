"""The equations behind a simulated study. Each feature and metric x, of problem p, follows

    x = sum(weight * level) / (1 + saturation * (intentions set - 1))
        + interaction * product(weight * level)
        + sum(weight * curve(parent))
        + sum(slope[p] * level or parent) + 2 * difficulty[p]
        + combination_shift * is_combination + noise

Difficulty confounds every pair of them. The slopes have mean zero, so they make a problem's rows
dependent. A yes/no metric passes in a sample when x plus fresh N(0, 1) noise exceeds a cut.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from analysis.study import REPHRASED, Bools, Floats, Ints, Level, Texts
from analysis.within import as_columns

INTENTIONS = {
    "length": ("long", "short"),
    "formal": ("yes",),
    "fluent": ("yes",),
    "technical": ("yes",),
    "logical": ("yes",),
    "role": ("student", "programmer", "competitor"),
    "scenario": ("clearer", "improve", "specify"),
}
LEVELS = (
    Level(REPHRASED, "yes", "none", True),
    *(Level(factor, name, "none", True) for factor, names in INTENTIONS.items() for name in names),
)
PROMPTS_PER_PROBLEM = 12  # the original, a plain rephrasing, and random combinations

_CURVES: tuple[Callable[[Floats], Floats], ...] = (
    lambda x: x,
    lambda x: 3 * np.tanh(x / 2),  # levels off
    lambda x: 2 * np.logaddexp(0, x),  # starts at a threshold
    lambda x: x + np.sin(x),  # rises in steps
)
_ROWS_FOR_CUTS = 20_000


@dataclass(frozen=True)
class Recipe:
    n_features: int = 8
    n_metrics: int = 3
    n_parents: int = 2  # of a feature among the levels, and of a metric among the features
    strength: float = 1.0  # scales every weight; with 0, nothing has an effect
    direct_share: float = 0.0  # of metrics, which a level also moves past the features
    heterogeneity: float = 0.0  # the spread of the slopes between problems
    combination_shift: float = 0.0
    interaction: float = 0.0
    saturation: float = 0.0
    curved: bool = False
    heavy_tails: bool = False  # Student's t with 3 degrees of freedom, in place of normal noise
    base_rates: tuple[float, ...] = ()  # the last metrics are yes/no, and pass this often


@dataclass(frozen=True)
class Prompts:
    """The levels of some rows."""

    factors: dict[str, Texts]
    is_combination: Bools

    @classmethod
    def draw(cls, rng: np.random.Generator, is_rephrased: Bools, is_combination: Bools) -> Self:
        factors = {REPHRASED: np.where(is_rephrased, "yes", "none")}
        for factor, names in INTENTIONS.items():
            drawn = rng.choice(["none", *names], len(is_combination))
            factors[factor] = np.where(is_combination, drawn, "none")
        return cls({name: each.astype(object) for name, each in factors.items()}, is_combination)

    def indicators(self) -> Floats:
        columns = [self.factors[level.factor] == level.name for level in LEVELS]
        return as_columns(columns, len(self.is_combination))


@dataclass(frozen=True)
class Chance:
    """All that is random in some rows, drawn once so that they can be replayed at other levels."""

    shocks: Floats  # by row and node
    slopes: Floats  # by row and edge


@dataclass(frozen=True)
class World:
    recipe: Recipe
    names: list[str]  # levels, then features, then metrics
    edges: Ints  # pairs of source and target, before `strength` is applied
    weights: Floats  # by edge
    curves: Ints  # by edge
    cuts: dict[int, float]  # by yes/no metric

    @property
    def features(self) -> range:
        return range(len(LEVELS), len(LEVELS) + self.recipe.n_features)

    @property
    def metrics(self) -> range:
        return range(self.features.stop, len(self.names))

    def draw_chance(self, rng: np.random.Generator, problems: Ints, difficulty: Floats) -> Chance:
        shape = (len(self.names), len(problems))
        noise = (
            rng.standard_t(3, shape) / 3**0.5 if self.recipe.heavy_tails else rng.normal(size=shape)
        )
        slopes = rng.normal(0, self.recipe.heterogeneity, (len(self.edges), len(difficulty)))
        # Features spread more widely than levels do, so their slopes vary less.
        slopes[self.edges[:, 0] >= len(LEVELS)] /= 4
        return Chance((noise + 2 * difficulty[problems]).T, slopes[:, problems].T)

    def respond(
        self, values: Floats, is_combination: Bools, chance: Chance, nodes: range
    ) -> Floats:
        """Return the values with these nodes computed afresh, from the columns before them."""
        recipe, result = self.recipe, np.zeros((len(values), len(self.names)), order="F")
        result[:, : values.shape[1]] = values
        n_set = result[:, 1 : len(LEVELS)].sum(axis=1)
        damping = 1 + recipe.saturation * np.maximum(n_set - 1, 0)
        for node in nodes:
            total = chance.shocks[:, node] + recipe.combination_shift * is_combination
            pushes = []
            for edge in np.flatnonzero(self.edges[:, 1] == node):
                source = self.edges[edge, 0]
                push = self.weights[edge] * _CURVES[self.curves[edge]](result[:, source])
                total += chance.slopes[:, edge] * result[:, source]
                if source < len(LEVELS):
                    pushes.append(push)
                else:
                    total += push
            if pushes:
                total += np.sum(pushes, axis=0) / damping
            if len(pushes) > 1:
                total += recipe.interaction * pushes[0] * pushes[1]
            result[:, node] = total
        return result


def draw_world(rng: np.random.Generator, recipe: Recipe) -> World:
    """Give each node parents in the tier before it, and about half of them one in their own."""
    names = [level.node for level in LEVELS]
    names += [f"feature_{i}" for i in range(recipe.n_features)]
    names += [f"metric_{i}" for i in range(recipe.n_metrics)]
    first_metric, first_binary = len(names) - recipe.n_metrics, len(names) - len(recipe.base_rates)
    sizes: dict[tuple[int, int], float] = {}
    for node in range(len(LEVELS), len(names)):
        is_feature = node < first_metric
        earlier = range(len(LEVELS)) if is_feature else range(len(LEVELS), first_metric)
        for parent in rng.choice(earlier, recipe.n_parents, replace=False):
            sizes[parent, node] = 1.0 if is_feature else 0.5
        for _ in range(recipe.n_parents - 1):
            if (peers := range(earlier.stop, min(node, first_binary))) and rng.random() < 0.5:
                sizes[rng.choice(peers), node] = 0.5
        if not is_feature and rng.random() < recipe.direct_share:
            sizes[rng.choice(len(LEVELS)), node] = 0.5
    edges = np.array(list(sizes))
    weights = recipe.strength * np.array(list(sizes.values())) * rng.uniform(0.6, 1, len(edges))
    weights *= rng.choice([-1, 1], len(edges))
    bends = recipe.curved & (edges[:, 0] >= len(LEVELS))
    curves = rng.integers(1, len(_CURVES), len(edges)) * bends
    world = World(recipe, names, edges, weights, curves, {})
    return replace(world, cuts=_find_cuts(rng, world)) if recipe.base_rates else world


def draw_population(rng: np.random.Generator, world: World, size: int) -> tuple[Floats, Chance]:
    """Return the levels of random combinations, each of a problem of its own, and their chance."""
    every = np.ones(size, dtype=np.bool_)
    chance = world.draw_chance(rng, np.arange(size), rng.normal(size=size))
    return Prompts.draw(rng, every, every).indicators(), chance


def _find_cuts(rng: np.random.Generator, world: World) -> dict[int, float]:
    levels, chance = draw_population(rng, world, _ROWS_FOR_CUTS)
    nodes = range(len(LEVELS), len(world.names))
    values = world.respond(levels, np.ones(len(levels), dtype=np.bool_), chance, nodes)
    rates = world.recipe.base_rates
    return {
        node: float(np.quantile(values[:, node] + rng.normal(size=len(values)), 1 - rate))
        for node, rate in zip(nodes[-len(rates) :], rates, strict=True)
    }
