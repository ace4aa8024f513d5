"""Drawing a study from a world: the design, the replies, and the features that only distract."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.simulation.truth import Effects, Truth
from analysis.simulation.world import (
    LEVELS,
    PROMPTS_PER_PROBLEM,
    Prompts,
    Recipe,
    World,
    draw_world,
)
from analysis.study import Floats, Measure, Observations, Study

MODEL = "simulated"


@dataclass(frozen=True)
class Simulation:
    study: Study
    truth: Truth
    originals: dict[str, str]  # the feature that each near-duplicate copies

    @property
    def edges(self) -> frozenset[tuple[str, str]]:
        return self.truth.edges

    @property
    def effects(self) -> Effects:
        return self.truth.effects


@dataclass(frozen=True)
class Size:
    n_problems: int = 200
    prompts_per_problem: int = PROMPTS_PER_PROBLEM
    n_models: int = 1  # they share the prompts and the equations, but not their luck
    samples: int = 3  # behind each value of a yes/no metric
    n_proxies: int = 0  # one or two features plus noise
    n_duplicates: int = 0  # a feature in other units, with a trace of noise
    missing_share: float = 0.0  # of prompts get no reply, on average; more on hard problems


def simulate(rng: np.random.Generator, **settings: Any) -> Simulation:
    """Draw a world and one study of it. The settings are the fields of `Recipe` and `Size`."""
    size = {name: settings.pop(name) for name in Size.__annotations__ if name in settings}
    return draw_study(rng, draw_world(rng, Recipe(**settings)), Size(**size))


def draw_study(rng: np.random.Generator, world: World, size: Size) -> Simulation:
    n_rows = size.n_problems * size.prompts_per_problem
    problems, place = np.divmod(np.arange(n_rows), size.prompts_per_problem)
    prompts = Prompts.draw(rng, place > 0, place > 1)
    difficulty = rng.normal(size=size.n_problems)
    chance = world.draw_chance(rng, problems, difficulty)
    written = world.respond(prompts.indicators(), prompts.is_combination, chance, world.features)
    features = {world.names[node]: written[:, node] for node in world.features}
    distractors, originals = _draw_distractors(rng, features, size)

    models = {}
    for number in range(size.n_models):
        if number:
            chance = world.draw_chance(rng, problems, difficulty)
        answered = world.respond(written, prompts.is_combination, chance, world.metrics)
        for node, cut in world.cuts.items():
            luck = rng.normal(size=(size.samples, n_rows))
            answered[:, node] = (answered[:, node] + luck > cut).mean(axis=0)
        loss_rates = size.missing_share * (1 + np.tanh(difficulty[problems]))
        answered[rng.random(n_rows) < loss_rates] = np.nan
        values = features | distractors | {world.names[i]: answered[:, i] for i in world.metrics}
        models[f"{MODEL}_{number}" if number else MODEL] = Observations(
            problems, problems, prompts.is_combination, prompts.factors, values
        )

    study = Study(
        LEVELS,
        [Measure(name, name) for name in features | distractors],
        [Measure(world.names[i], world.names[i], "higher", i in world.cuts) for i in world.metrics],
        models,
        dict(enumerate(np.where(difficulty > 0, "hard", "easy").tolist())),
    )
    return Simulation(study, Truth(world), originals)


def _draw_distractors(
    rng: np.random.Generator, features: dict[str, Floats], size: Size
) -> tuple[dict[str, Floats], dict[str, str]]:
    names, columns, originals = list(features), {}, {}
    for i in range(size.n_proxies):
        mixed = features[names[i % len(names)]]
        if rng.random() < 1 / 3:
            mixed = mixed + rng.uniform(-1, 1) * features[rng.choice(names)]
        columns[f"proxy_{i}"] = mixed + rng.normal(0, rng.uniform(0.4, 1.5), len(mixed))
    for i in range(size.n_duplicates):
        original = originals[f"twin_{i}"] = str(rng.choice(names))
        noise = rng.normal(0, 0.05, len(features[original]))
        columns[f"twin_{i}"] = rng.uniform(0.1, 10) * (features[original] + noise)
    return columns, originals
