"""The paper's Table 5: the original, the best single level and the best combination."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from analysis.optimise.choosing import Chooser
from analysis.optimise.scoring import Gain, Outcomes, measured_gain, predicted_gain
from analysis.study import MIN_PROBLEMS, Bools, Floats, Ints, Measure, Observations, Study
from analysis.within import Groups

# Fresh results on held-out problems, by the levels that were run. The original has none.
Confirmations = Mapping[frozenset[tuple[str, str]], Outcomes]


@dataclass(frozen=True)
class Arm:
    name: str
    levels: dict[str, str]
    gain: Gain
    predicted: float | None
    guards: Mapping[Measure, Gain] = field(default_factory=dict)
    is_confirmed: bool = False
    objection: str | None = None  # why it cannot be recommended


@dataclass(frozen=True)
class Comparison:
    model: str
    metric: Measure
    baseline: float | None  # the original's mean
    original: Arm
    rivals: Sequence[Arm]
    is_randomised: bool
    references: dict[str, str]  # the original's level of each factor
    is_split: bool  # whether the arms were scored on the held-out problems alone

    @property
    def recommended(self) -> Arm:
        """A tie goes to the simpler arm."""
        eligible = [arm for arm in self.rivals if not arm.objection]
        return max(eligible, key=self.merit, default=self.original)

    def merit(self, arm: Arm) -> tuple[bool, float]:
        """A measured gain goes before a predicted one."""
        return arm.is_confirmed, self.metric.sign * (arm.gain.value or 0)


def is_shown(gain: Gain, sign: int) -> bool:
    """Say whether the interval lies wholly on this side of zero."""
    return (
        gain.interval is not None and min(sign * gain.interval.low, sign * gain.interval.high) > 0
    )


class Optimiser:
    def __init__(self, study: Study, model: str, held_out: Sequence[int]) -> None:
        self._model = model
        rows = _of_one_source(study, study.models[model])
        # A lone alternative is not chosen, so nothing flatters it, and every problem can score it.
        self._is_split = len(study.levels) > 1
        is_held_out = np.isin(rows.problems, held_out)
        to_choose_on = rows.where(~is_held_out) if self._is_split else rows
        self._to_score_on = rows.where(is_held_out) if self._is_split else rows
        self._rows = rows
        self._chooser = Chooser(replace(study, models={model: to_choose_on}), model)

    def knows(self, metric: Measure) -> bool:
        """Say whether the metric was measured for different levels of some problem."""
        return self._chooser.knows(metric)

    def compare(
        self, metric: Measure, guards: Sequence[Measure], confirmations: Confirmations
    ) -> Comparison:
        rivals = [
            self._arm(name, string, metric, guards, confirmations)
            for name, string in self._chooser.choose(metric, guards).items()
        ]
        is_confirmed = any(arm.is_confirmed for arm in rivals)
        space, rows = self._chooser.space, self._to_score_on
        if is_confirmed:
            fresh = confirmations[frozenset()].values()
            values = np.array([each.get(metric.name) for each in fresh], dtype=np.float64)
            problems = np.arange(len(values))
        else:
            is_original = ~space.bits_of(rows).any(axis=1)
            values, problems = rows.values[metric.name][is_original], rows.problems[is_original]
        means = _means_by_problem(values, problems)
        return Comparison(
            self._model,
            metric,
            float(np.mean(means)) if means else None,
            Arm("original", {}, Gain(0.0, n_problems=len(means)), 0.0, is_confirmed=is_confirmed),
            rivals,
            all(level.randomised for level in space.levels),
            {level.factor: level.reference for level in space.levels},
            self._is_split,
        )

    def _arm(
        self,
        name: str,
        string: Bools,
        metric: Measure,
        guards: Sequence[Measure],
        confirmations: Confirmations,
    ) -> Arm:
        space = self._chooser.space
        levels = space.named(string)
        original = confirmations.get(frozenset(), {})
        chosen = confirmations.get(frozenset(levels.items()), {})
        is_confirmed = len(original.keys() & chosen.keys()) >= MIN_PROBLEMS

        def predicted(measure: Measure) -> Gain:
            shape = self._chooser.surrogate(measure).shape
            return predicted_gain(space, self._to_score_on, measure, shape, string)

        def measured(measure: Measure) -> Gain:
            return measured_gain(original, chosen, measure)

        prediction = predicted(metric)
        gain = measured(metric) if is_confirmed else prediction
        changes = {guard: (measured if is_confirmed else predicted)(guard) for guard in guards}
        doubt = None if is_confirmed else self._doubt(metric, changes, string)
        is_predicted = self._is_split and not is_confirmed
        if gain.note:
            half = "on the half of the problems that is held out to score it, "
            # "Too few problems" would make a wording that is known to lose sound promising.
            objection = doubt if gain.value is not None else None
            objection = objection or half * (self._is_split or is_confirmed) + gain.note
        else:
            objection = _objection(metric, gain, changes, is_predicted=is_predicted)
            objection = objection or self._partial(metric, string) or doubt
        return Arm(name, levels, gain, prediction.value, changes, is_confirmed, objection)

    def _doubt(self, metric: Measure, guards: Mapping[Measure, Gain], string: Bools) -> str | None:
        if not self._is_split:
            # On the same problems, a guard's own interval knows better than the surrogate.
            unjudged = [guard for guard, change in guards.items() if not change.interval]
            return self._chooser.doubt(metric, unjudged, string)
        doubt = self._chooser.doubt(metric, list(guards), string)
        return doubt and f"{doubt} on the problems that it was chosen on"

    def _partial(self, metric: Measure, string: Bools) -> str | None:
        """A wording that breaks the hard programs leaves only the easy ones to be measured."""
        for level in itertools.compress(self._chooser.space.levels, string):
            if self._rows.loses_some(level, metric.name):
                return f"{level.node} also changes how often the metric can be measured"
        return None


def _objection(
    metric: Measure, gain: Gain, guards: Mapping[Measure, Gain], *, is_predicted: bool
) -> str | None:
    if is_shown(gain, -metric.sign):
        return "it is predicted to do worse" if is_predicted else "it does worse"
    if not is_shown(gain, metric.sign):
        return f"its {'predicted ' * is_predicted}interval includes no change"
    harmed = [guard.name for guard, change in guards.items() if is_shown(change, -guard.sign)]
    suffers = "is predicted to suffer" if is_predicted else "suffers"
    return f"the guard {harmed[0]} {suffers}" if harmed else None


def _means_by_problem(values: Floats, problems: Ints) -> list[float]:
    is_known = np.isfinite(values)
    totals, counts = (np.bincount(problems[is_known], w) for w in (values[is_known], None))
    return list(totals[counts > 0] / counts[counts > 0])


def _of_one_source(study: Study, rows: Observations) -> Observations:
    """Keep our own design's rows or, without any, those of the largest kind of import.

    Levels from two sources never met in a prompt, so nothing is known of their combination.
    """
    if not len(rows) or not study.levels:
        return rows
    blocks = Groups(rows.blocks)
    firsts = rows.only().where(np.diff(rows.blocks, prepend=-1) != 0)
    has_factor = np.array([~firsts.has(level.factor, None) for level in study.levels]).T
    sources, of_block = np.unique(has_factor, axis=0, return_inverse=True)
    of_row = np.repeat(of_block, blocks.sizes)
    is_ours, sizes = sources @ [level.randomised for level in study.levels], np.bincount(of_row)
    best = max(range(len(sources)), key=lambda i: (is_ours[i], sources[i].any(), sizes[i]))
    return rows.where(of_row == best)
