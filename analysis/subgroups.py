"""A finding's effect on easier and on harder problems."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.effects import Effect, effects_on
from analysis.estimates import Interval, q_values
from analysis.study import MIN_PROBLEMS, OUTCOMES, Study
from analysis.within import Groups

FROM_SOURCE, FROM_OTHER_MODELS = "source", "other_models"


@dataclass(frozen=True)
class Subgroup:
    difficulty: str
    basis: str
    effect: Effect
    gap: Interval | None  # from the effect on the remaining problems
    q_value: float | None = None  # of the gap


def estimate_subgroups(study: Study, effects: Sequence[Effect]) -> list[Subgroup]:
    findings = [effect for effect in effects if effect.is_finding]
    subgroups = [
        subgroup
        for model in study.models
        for subgroup in _split(model, study, [each for each in findings if each.model == model])
    ]
    adjusted = q_values([subgroup.gap for subgroup in subgroups])
    return [replace(each, q_value=q) for each, q in zip(subgroups, adjusted, strict=True)]


def grade_problems(model: str, study: Study) -> tuple[str, Mapping[str, list[int]]]:
    """Return the basis of the grades, and the problems of each grade that has enough of them."""
    own = np.unique(study.models[model].problems).tolist()
    for basis, grades in (
        (FROM_SOURCE, study.difficulties),
        (FROM_OTHER_MODELS, _grades_by_other_models(model, study)),
    ):
        names = sorted(set(grades.values()))
        groups = {name: [each for each in own if grades.get(each) == name] for name in names}
        groups = {name: group for name, group in groups.items() if len(group) >= MIN_PROBLEMS}
        if len(groups) > 1:
            return basis, groups
    return FROM_SOURCE, {}


def _grades_by_other_models(model: str, study: Study) -> dict[int, str]:
    """Halve the problems by how the other models did. A model's own luck would bias its effects."""
    measured = {metric.name for metric in study.metrics}
    scores: dict[int, list[float]] = {}
    for other, rows in study.models.items():
        if other == model or OUTCOMES[0] not in measured:
            continue
        rows = rows.only(OUTCOMES[0]).where(rows.measured(OUTCOMES[0]))
        if len(rows):
            problems = Groups(rows.problems)
            rates = problems.sums(rows.values[OUTCOMES[0]]) / problems.sizes
            for problem, rate in zip(problems.labels.tolist(), rates - rates.mean(), strict=True):
                scores.setdefault(problem, []).append(rate)
    means = {problem: float(np.mean(rates)) for problem, rates in scores.items()}
    middle = np.median(list(means.values()) or [0.0])
    return {problem: "harder" if mean < middle else "easier" for problem, mean in means.items()}


def _split(model: str, study: Study, findings: Sequence[Effect]) -> Iterator[Subgroup]:
    if not findings:
        return
    metrics = list(dict.fromkeys(finding.metric for finding in findings))
    found = {(finding.level, finding.metric) for finding in findings}
    rows = study.models[model].only(*(metric.name for metric in metrics))
    basis, groups = grade_problems(model, study)
    for difficulty, problems in groups.items():
        is_member = np.isin(rows.problems, problems)
        inside, outside = (
            effects_on(metrics, model, rows.where(side), study.levels)
            for side in (is_member, ~is_member)
        )
        for effect, rest in zip(inside, outside, strict=True):
            if (effect.level, effect.metric) in found:
                gap = effect.minus(rest)
                yield Subgroup(difficulty, basis, effect, gap.interval() if gap else None)
