"""The smallest detectable effect, checked by running the real estimator on simulated studies."""

import numpy as np
import pytest

from analysis.effects import estimate_effects
from analysis.power import Noise, PlannedPrompt, noise_of_pilot, smallest_effects
from analysis.study import Level, Measure, Observations, Study
from ingest.experiment.design import assign
from ingest.study.factors import designed_factors
from ingest.study.settings import Design, Settings

CODER = {"name": "m", "provider": "huggingface", "model": "m"}
FACTORS = designed_factors(
    Settings(models=[CODER], design={"intentions": ["length", "formal", "role"]})
)
LEVELS = [(factor.name, level) for factor in FACTORS for level in list(factor.levels)[1:]]
METRICS = ["moved", "idle", "also idle"]


def planned(n_problems):
    return [
        PlannedPrompt(f"{problem:03}", assignment.levels, assignment.is_combination)
        for problem in range(n_problems)
        for assignment in assign(str(problem), FACTORS, Design())
    ]


def outcome(rng, prompts, noise, effects):
    """Values in which every level's effect varies by problem around its entry in `effects`."""
    problems = np.array([int(prompt.problem_id) for prompt in prompts])
    flags = np.array([[p.levels[factor] == level for factor, level in LEVELS] for p in prompts])
    own = rng.normal(effects, noise.of_an_effect**0.5, (problems.max() + 1, len(LEVELS)))
    luck = rng.normal(0, noise.of_a_prompt**0.5, len(prompts))
    return rng.normal(size=len(own))[problems] + (flags * own[problems]).sum(axis=1) + luck


@pytest.mark.parametrize("noise", [Noise(0.06, 0), Noise(0.06, 0.01)])
def test_the_smallest_effect_is_found_about_four_times_in_five(noise):
    rng, prompts, target = np.random.default_rng(0), planned(40), LEVELS.index(("role", "student"))
    measured = noise_of_pilot(planned(400), LEVELS, outcome(rng, planned(400), noise, 0))
    size = smallest_effects(prompts, LEVELS, measured, len(LEVELS) * len(METRICS))[target]
    problems = np.array([int(prompt.problem_id) for prompt in prompts])
    factors = {f.name: np.array([p.levels[f.name] for p in prompts], dtype=object) for f in FACTORS}
    combinations = np.array([prompt.is_combination for prompt in prompts])
    found = []
    for _ in range(200):
        effects = size * (np.arange(len(LEVELS)) == target)
        values = {
            name: outcome(rng, prompts, noise, effects * (name == "moved")) for name in METRICS
        }
        study = Study(
            [Level(*level, "none", True) for level in LEVELS],
            [],
            [Measure(name, name) for name in METRICS],
            {"m": Observations(problems, problems, combinations, factors, values)},
        )
        found.append(estimate_effects(study)[target].is_finding)
    assert 0.72 <= np.mean(found) <= 0.88  # Three standard errors of 200 studies.


def test_a_pilot_of_ten_problems_predicts_it_without_bias():
    rng, noise = np.random.default_rng(0), Noise(0.06, 0.01)
    pilot, whole = planned(10), planned(40)
    measured = [noise_of_pilot(pilot, LEVELS, outcome(rng, pilot, noise, 0.1)) for _ in range(50)]
    predicted = np.mean([smallest_effects(whole, LEVELS, each, 21)[-1] for each in measured])
    exact = noise_of_pilot(planned(400), LEVELS, outcome(rng, planned(400), noise, 0.1))
    assert predicted == pytest.approx(smallest_effects(whole, LEVELS, exact, 21)[-1], rel=0.1)


def test_a_pilot_in_which_nothing_varies_measures_no_noise():
    assert noise_of_pilot(planned(5), LEVELS, [1.0] * 60) is None
    assert noise_of_pilot([], LEVELS, []) is None
