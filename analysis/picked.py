"""Some rows of many columns, copied only when a column is asked for.

A study has hundreds of features, which its models share, and most steps need a few of them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_Column = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Picked(Mapping[str, _Column]):
    parts: Sequence[tuple[Mapping[str, _Column], NDArray[np.intp]]]  # columns, and their rows

    @staticmethod
    def whole(columns: Mapping[str, _Column], n_rows: int) -> "Picked":
        return columns if isinstance(columns, Picked) else Picked([(columns, np.arange(n_rows))])

    def where(self, keep: NDArray[np.bool_]) -> "Picked":
        return Picked([(columns, rows[keep]) for columns, rows in self.parts])

    def __getitem__(self, name: str) -> _Column:
        for columns, rows in self.parts:
            if name in columns:
                return columns[name][rows]
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for columns, _ in self.parts for name in columns)

    def __len__(self) -> int:
        return sum(len(columns) for columns, _ in self.parts)
