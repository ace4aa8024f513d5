"""What is true in a simulated world, found by replaying the same rows with one thing changed."""

from functools import cached_property

import numpy as np
from scipy import special

from analysis.simulation.world import LEVELS, PROMPTS_PER_PROBLEM, Chance, World, draw_population
from analysis.study import REPHRASED, Bools, Floats

_ROWS = 20_000
_NUDGE = 0.01

Effects = dict[tuple[str, str], float]  # by cause and outcome


class Truth:
    """Exact where the world is linear, and otherwise an average over many rows."""

    def __init__(self, world: World) -> None:
        self._world = world

    @cached_property
    def edges(self) -> frozenset[tuple[str, str]]:
        names, present = self._world.names, self._world.edges[self._world.weights != 0]
        return frozenset((names[source], names[target]) for source, target in present)

    @cached_property
    def effects(self) -> Effects:
        """Each level's effect on each feature and metric, averaged over the other intentions."""
        found: Effects = {}
        for i, level in enumerate(LEVELS):
            is_combination = level.factor != REPHRASED
            without = self._population[0] * is_combination
            without[:, [other.factor == level.factor for other in LEVELS]] = 0
            with_level = without.copy()
            with_level[:, i] = 1
            changes = self.means(with_level, is_combination) - self.means(without, is_combination)
            found |= self._named(level.node, changes, len(LEVELS))
        return found

    @cached_property
    def feature_effects(self) -> Effects:
        """Each feature's slope on each metric over a usual design's rows, other features held."""
        world, (levels, is_combination, chance) = self._world, self._usual_design
        values = world.respond(levels, is_combination, chance, world.features)
        before = self._expected(world.respond(values, is_combination, chance, world.metrics))
        found: Effects = {}
        for feature in world.features:
            nudged = values.copy()
            nudged[:, feature] += _NUDGE
            after = self._expected(world.respond(nudged, is_combination, chance, world.metrics))
            found |= self._named(world.names[feature], (after - before) / _NUDGE, world.metrics[0])
        return found

    def shift_effects(self, amount: float) -> Effects:
        """What pushing each feature up by this much does to each metric, as the others follow."""
        world, (levels, is_combination, chance) = self._world, self._usual_design
        nodes = range(len(LEVELS), len(world.names))
        before = self._expected(world.respond(levels, is_combination, chance, nodes))
        found: Effects = {}
        for feature in world.features:
            pushed = Chance(chance.shocks.copy(), chance.slopes)
            pushed.shocks[:, feature] += amount
            after = self._expected(world.respond(levels, is_combination, pushed, nodes))
            found |= self._named(world.names[feature], after - before, world.metrics[0])
        return found

    def means(self, levels: Floats, is_combination: bool) -> Floats:
        """Return every node's mean, given one row of level indicators or one per replayed row."""
        world, (drawn, chance) = self._world, self._population
        nodes = range(len(LEVELS), len(world.names))
        flags = np.full(len(drawn), is_combination)
        return self._expected(
            world.respond(np.broadcast_to(levels, drawn.shape), flags, chance, nodes)
        )

    @cached_property
    def _usual_design(self) -> tuple[Floats, Bools, Chance]:
        levels, chance = self._population
        place = np.arange(len(levels)) % PROMPTS_PER_PROBLEM
        is_combination = place > 1
        levels = levels * is_combination[:, None]
        levels[:, 0] = place > 0
        return levels, is_combination, chance

    @cached_property
    def _population(self) -> tuple[Floats, Chance]:
        recipe = self._world.recipe
        is_linear = not (
            recipe.curved or recipe.base_rates or recipe.saturation or recipe.interaction
        )
        size = 1 if is_linear else _ROWS
        levels, chance = draw_population(np.random.default_rng(0), self._world, size)
        if recipe.curved or recipe.base_rates:
            return levels, chance
        # Without a curve to pass through, the slopes average to exactly nothing.
        return levels, Chance(chance.shocks, 0 * chance.slopes)

    def _expected(self, values: Floats) -> Floats:
        means: Floats = values.mean(axis=0)
        for node, cut in self._world.cuts.items():
            means[node] = special.ndtr(values[:, node] - cut).mean()
        return means

    def _named(self, cause: str, changes: Floats, first: int) -> Effects:
        outcomes = zip(self._world.names[first:], changes[first:].round(10), strict=True)
        return {(cause, outcome): float(change) for outcome, change in outcomes}
