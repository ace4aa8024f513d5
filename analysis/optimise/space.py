"""The wordings to choose from, as the paper's bit strings: one bit for each level."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from analysis.study import REPHRASED, Bools, Level, Observations
from analysis.within import as_columns


class Space:
    """A string of zeros is the original. Every method takes and returns one string a row."""

    def __init__(self, levels: Sequence[Level]) -> None:
        self.levels = levels
        factors = np.array([level.factor for level in levels])
        self.same_factor: Bools = factors[:, None] == factors
        self.is_rephrased: Bools = factors == REPHRASED
        self.is_intention: Bools = ~self.is_rephrased & [not each.is_template for each in levels]
        can_meet = ~self.same_factor & ~self.is_rephrased & ~self.is_rephrased[:, None]
        self.pairs = np.nonzero(np.triu(can_meet))  # the first bit of each, and the second
        self._rivals = [each for each in np.unique(self.same_factor, axis=0) if each.sum() > 1]

    def __len__(self) -> int:
        return len(self.levels)

    def bits_of(self, rows: Observations) -> Bools:
        columns = [rows.has(level.factor, level.name) for level in self.levels]
        return as_columns(columns, len(rows)) > 0

    def singles(self) -> Bools:
        return self._with_rephrasing(np.eye(len(self), dtype=np.bool_))

    def repaired(self, bits: Bools, rng: np.random.Generator) -> Bools:
        """Of several levels of one factor keep one, at random."""
        draws, bits = (1 + rng.random(bits.shape)) * bits, bits.copy()
        for rivals in self._rivals:
            bits[:, rivals] &= np.arange(rivals.sum()) == draws[:, rivals].argmax(axis=1)[:, None]
        return self._with_rephrasing(bits)

    def named(self, string: Bools) -> dict[str, str]:
        """Map factor to level for one string. An intention implies `rephrased`, so omit it."""
        shown = string & ~(self.is_rephrased & (string & self.is_intention).any())
        return {level.factor: level.name for level in compress(self.levels, shown)}

    def _with_rephrasing(self, bits: Bools) -> Bools:
        implied: Bools = bits[:, self.is_intention].any(axis=1, keepdims=True) & self.is_rephrased
        return bits | implied
