"""Comparing prompts within a problem, which removes all that the problem itself contributes."""

from collections.abc import Sequence

import numpy as np

from analysis.study import REPHRASED, Bools, Floats, Ints, Level, Observations

_ROUNDING = 1e-12
_RANK_TOLERANCE = 1e-8


class Groups:
    """Runs of rows that share a label. Errors, tests and bootstraps all take clusters from here."""

    def __init__(self, labels: Ints) -> None:
        self._starts = np.flatnonzero(np.diff(labels, prepend=labels[:1] - 1))
        self.sizes: Ints = np.diff(self._starts, append=len(labels))
        self.labels: Ints = labels[self._starts]

    def __len__(self) -> int:
        return len(self._starts)

    def sums(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._starts, axis=0)

    def split(self, values: Floats) -> list[Floats]:
        return np.split(values, self._starts[1:])

    def deviations(self, values: Floats) -> Floats:
        """Subtract each group's mean. A group that does not vary becomes exactly zero."""
        means = np.repeat((self.sums(values).T / self.sizes).T, self.sizes, axis=0)
        deviations = values - means
        return np.where(np.abs(deviations) > _ROUNDING * np.abs(means), deviations, 0.0)

    def varies(self, deviations: Floats) -> Bools:
        return self.sums(np.abs(deviations)) > 0


def as_columns(columns: Sequence[Floats | Bools], n_rows: int) -> Floats:
    """Return a matrix of the columns, of which there may be none."""
    return np.array(columns, dtype=np.float64).reshape(len(columns), n_rows).T


def design_matrix(rows: Observations, levels: Sequence[Level]) -> Floats:
    """Return within-block deviations of one indicator per level, then of the combination indicator.

    Intentions do not add up exactly. Without the last column, the remainder would be credited to
    `rephrased`, which should be the plain rephrasing minus the original and nothing else.
    """
    indicators = [rows.has(level.factor, level.name) for level in levels]
    combination = rows.is_combination & ~_is_one_intention_throughout(rows, levels)
    return Groups(rows.blocks).deviations(as_columns([*indicators, combination], len(rows)))


def _is_one_intention_throughout(rows: Observations, levels: Sequence[Level]) -> np.bool_:
    """Say whether every combination is a level of the same one factor: then nothing is combined."""
    used = [
        level
        for level in levels
        if level.factor != REPHRASED
        and (rows.has(level.factor, level.name) & rows.is_combination).any()
    ]
    if len({level.factor for level in used}) != 1:
        return np.False_
    return ~(rows.has(used[0].factor, used[0].reference) & rows.is_combination).any()


def problems_comparing(rows: Observations, levels: Sequence[Level]) -> tuple[Bools, Bools]:
    """Mark, per problem and level, whether the level and whether its reference meet another."""
    problems, blocks = Groups(rows.problems), Groups(rows.blocks)

    def varies(indicators: list[Bools]) -> Bools:
        return problems.varies(blocks.deviations(as_columns(indicators, len(rows))))

    return (
        varies([rows.has(level.factor, level.name) for level in levels]),
        varies([rows.has(level.factor, level.reference) for level in levels]),
    )


def decompose(design: Floats) -> tuple[Floats, Floats, Bools]:
    """Return an orthonormal basis, the map from it to coefficients, and which are identified.

    A coefficient is identified when its unit vector lies in the design's row space. Only then is
    it the same in every least-squares solution; the others must not be reported.
    """
    left, singular, right = np.linalg.svd(design, full_matrices=False)
    kept = singular > _RANK_TOLERANCE * max(singular.max(initial=0.0), 1.0)
    identified = (right[kept] ** 2).sum(axis=0) > 1 - _RANK_TOLERANCE
    return left[:, kept], right[kept] / singular[kept, None], identified


def residuals(values: Floats, design: Floats) -> Floats:
    basis, _, _ = decompose(design)
    return values - basis @ (basis.T @ values)


def draw_folds(problems: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Give each row the fold of its problem."""
    groups = Groups(problems)
    return np.repeat(rng.permutation(len(groups)) % count, groups.sizes)
