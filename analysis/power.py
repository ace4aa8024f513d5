"""The smallest effect that a design can detect, worked out before it is run."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from analysis.effects import FALSE_DISCOVERY_RATE
from analysis.study import Floats, Level, Observations
from analysis.within import Groups, design_matrix

POWER = 0.8


class PlannedPrompt(NamedTuple):
    problem_id: str
    levels: Mapping[str, str]
    is_combination: bool


class Noise(NamedTuple):
    """Variances, in the metric's own units squared."""

    of_a_prompt: float
    """Of one observation around its problem's mean, after the levels' average effects."""
    of_an_effect: float
    """Of one level's effect from problem to problem. More prompts per problem do not shrink it."""


def smallest_effects(
    prompts: Sequence[PlannedPrompt], levels: Sequence[tuple[str, str]], noise: Noise, n_tests: int
) -> list[float | None]:
    """Return, for each (factor, level), the effect that becomes a finding in 80% of studies.

    Assumes that it is the study's only real effect, so that it must pass the Benjamini-Hochberg
    threshold for the smallest of `n_tests` p-values. With others beside it, smaller ones show too.
    """
    design, problems = _within_problems(prompts, levels)
    n_problems = len(problems)
    inverse = np.linalg.pinv(design.T @ design)
    is_identified = np.isclose(np.diag(inverse @ design.T @ design), 1)
    errors = np.sqrt(noise.of_a_prompt * np.diag(inverse) + noise.of_an_effect / n_problems)
    freedom = max(n_problems - 1, 1)
    bar = stats.t.isf(FALSE_DISCOVERY_RATE / n_tests / 2, freedom)
    multiple = special.nctdtrinc(freedom, 1 - POWER, bar)  # In standard errors.
    return [float(multiple * errors[k]) if is_identified[k] else None for k in range(len(levels))]


def noise_of_pilot(
    prompts: Sequence[PlannedPrompt], levels: Sequence[tuple[str, str]], values: Sequence[float]
) -> Noise | None:
    """Measure the noise in a pilot's observations, or return None if they do not show any."""
    if not prompts:
        return None
    design, problems = _within_problems(prompts, levels)
    outcome = problems.deviations(np.array(values, dtype=float))
    n_problems = len(problems)
    freedom = len(outcome) - n_problems - np.linalg.matrix_rank(design)
    residuals = outcome - design @ np.linalg.lstsq(design, outcome)[0]
    if freedom < 2 or n_problems < 2 or np.allclose(residuals, 0):
        return None
    variance = float(residuals @ residuals / freedom)

    # What errors clustered by problem add to the plain ones is the effects' own variation.
    inverse = np.linalg.pinv(design.T @ design)
    scores = problems.sums(design * residuals[:, None])
    clustered = ((scores @ inverse) ** 2).sum(axis=0) * (len(outcome) - n_problems) / freedom
    excess = (clustered - variance * np.diag(inverse))[: len(levels)].mean()
    return Noise(variance, max(0.0, float(excess) * n_problems))


def _within_problems(
    prompts: Sequence[PlannedPrompt], levels: Sequence[tuple[str, str]]
) -> tuple[Floats, Groups]:
    """Return the design that the analysis will use. A problem's prompts must stand together."""
    _, problems = np.unique([prompt.problem_id for prompt in prompts], return_inverse=True)
    columns = {f: np.array([p.levels.get(f) for p in prompts], dtype=object) for f, _ in levels}
    is_combination = np.array([prompt.is_combination for prompt in prompts])
    rows = Observations(problems, problems, is_combination, columns, {})
    return design_matrix(rows, [Level(*level, "none", True) for level in levels]), Groups(problems)
