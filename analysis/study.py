"""A study as the estimators see it: arrays and names, with no database behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from analysis.picked import Picked

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Texts = NDArray[np.object_]

# Below this, clustered errors are too noisy to put an interval or an edge on.
MIN_PROBLEMS = 20
# The same, once problems are weighed by how much each bears on an estimate.
MIN_EFFECTIVE_PROBLEMS = 10
# How much more of one level may go unmeasured than of another, before that could fake an effect.
TOLERATED_GAP = 0.05
# The measures of correctness, most important first. They are tied together by arithmetic.
OUTCOMES = ("solved", "pass_rate", "run_err_rate", "timeout_rate")
# The factor that sets every rephrasing apart from the original.
REPHRASED = "rephrased"
WORD_COUNT = "t_word"
# Before a metric's name among a row's values: the share of its samples that the average rests on.
SHARE_MEASURED = "\0"


@dataclass(frozen=True)
class Level:
    """A level of a factor, other than the reference that it is compared with."""

    factor: str
    name: str
    reference: str
    randomised: bool
    is_template: bool = False  # a fixed text, which changes every prompt in the same way

    @property
    def node(self) -> str:
        return f"{self.factor}={self.name}"

    @property
    def is_intention(self) -> bool:
        """Say whether it is an instruction to the study's own rephraser."""
        return self.randomised and not self.is_template and self.factor != REPHRASED


@dataclass(frozen=True)
class Measure:
    """A feature of the prompt or a metric of the code."""

    name: str
    label: str
    good_direction: Literal["higher", "lower"] | None = None
    is_share: bool = False

    @property
    def sign(self) -> int:
        """A metric with no good direction is raised, as the paper raises mutual similarity."""
        return -1 if self.good_direction == "lower" else 1

    def possible(self, change: float) -> float:
        """Return the nearest change that could happen: a share moves by at most 1."""
        return min(max(change, -1.0), 1.0) if self.is_share else change


@dataclass(frozen=True)
class Observations:
    """One model's rows, one per prompt, with each problem and each block in one run of rows.

    A block is the rows of one problem that have the same factors, and so come from the same kind
    of source. Prompts are only ever compared within a block.
    """

    problems: Ints
    blocks: Ints
    is_combination: Bools
    factors: Mapping[str, Texts]  # None where the row's source does not have the factor
    values: Mapping[str, Floats]  # features and metrics; NaN where unmeasured

    def __len__(self) -> int:
        return len(self.problems)

    def where(self, keep: Bools) -> Self:
        return type(self)(
            self.problems[keep],
            self.blocks[keep],
            self.is_combination[keep],
            {name: column[keep] for name, column in self.factors.items()},
            Picked.whole(self.values, len(self)).where(keep),
        )

    def only(self, *names: str) -> Self:
        """Drop the other features and metrics."""
        return replace(self, values={name: self.values[name] for name in names})

    def complete(self, *names: str) -> Self:
        """Return these features and metrics, on the comparable rows that have them all."""
        has_all = np.all([np.isfinite(self.values[name]) for name in names], axis=0)
        return self.only(*names).comparable(has_all)

    def comparable(self, keep: Bools) -> Self:
        return self.where(self.is_comparable(keep))

    def is_comparable(self, keep: Bools) -> Bools:
        """Mark the kept rows that have another kept row to be compared with."""
        return keep & np.isin(self.blocks, np.flatnonzero(np.bincount(self.blocks[keep]) > 1))

    def has(self, factor: str, level: str | None) -> Bools:
        return np.asarray(self.factors[factor] == level, dtype=np.bool_)

    def is_original(self, levels: Sequence[Level]) -> Bools:
        """Mark the rows at every reference level, but for a combination that happens to be."""
        found = ~self.is_combination
        for level in levels:
            found &= ~self.has(level.factor, level.name)
        return found

    def measured(self, *names: str) -> Bools:
        """Mark the rows that have a value for any of these features or metrics."""
        found = np.zeros(len(self), dtype=np.bool_)
        for name in names:
            found |= np.isfinite(self.values[name])
        return found

    def loses_some(self, level: Level, metric: str) -> bool:
        """Say whether a level changes how often the metric can be measured, as for broken code."""
        shares = self.values.get(SHARE_MEASURED + metric, self.measured(metric) * 1.0)
        answered = np.isfinite(shares)
        sides = [answered & self.has(level.factor, name) for name in (level.name, level.reference)]
        if not all(side.any() for side in sides):
            return False
        here, there = (float(shares[side].mean()) for side in sides)
        return abs(here - there) > TOLERATED_GAP


@dataclass(frozen=True)
class Study:
    levels: Sequence[Level]
    features: Sequence[Measure]
    metrics: Sequence[Measure]
    models: Mapping[str, Observations]
    # By the problem's number, which is the same for every model; only where the source has one.
    difficulties: Mapping[int, str] = field(default_factory=dict)
    # By model and metric: the mean variance that the luck of its samples gives an observation.
    sampling_variances: Mapping[tuple[str, str], float] = field(default_factory=dict)


@dataclass(frozen=True)
class Check:
    """A reason to trust or doubt the results; about the whole study when `model` is None."""

    model: str | None
    name: str
    passed: bool
    detail: str
