"""Which levels each of a problem's prompts gets."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ingest.study.factors import REPHRASED, Factor
from ingest.study.settings import Design
from warehouse.keys import key_of


class Assignment(NamedTuple):
    slot: int
    levels: dict[str, str]

    @property
    def is_rephrased(self) -> bool:
        return self.levels.get(REPHRASED) == "yes"

    @property
    def is_combination(self) -> bool:
        return self.is_rephrased and self.slot > 1


def assign(problem_id: str, factors: Sequence[Factor], design: Design) -> Iterator[Assignment]:
    """Yield the original, the plain rephrasing, then random combinations.

    With templates alone there is nothing to rephrase, and the problem gets every combination.
    """
    if not any(factor.kind == "rephrased" for factor in factors):
        names = [factor.name for factor in factors]
        for slot, levels in enumerate(itertools.product(*(factor.levels for factor in factors))):
            yield Assignment(slot, dict(zip(names, levels, strict=True)))
        return
    for slot in range(design.prompts_per_problem):
        chosen = {
            factor.name: factor.reference
            if slot < 2
            else _draw(factor, slot - 2, problem_id, design.seed)
            for factor in factors
        }
        yield Assignment(slot, chosen | {REPHRASED: "yes"} if slot else chosen)


def _draw(factor: Factor, turn: int, problem_id: str, seed: int) -> str:
    """Deal the factor's levels in shuffled rounds, so that each problem sees them equally often.

    The shuffle is a hash, so more prompts, problems or factors leave earlier draws as they were.
    """
    round_number, place = divmod(turn, len(factor.levels))
    return _shuffled(tuple(factor.levels), (seed, problem_id, factor.name, round_number))[place]


@functools.lru_cache
def _shuffled(levels: tuple[str, ...], deal: tuple[int, str, str, int]) -> list[str]:
    return sorted(levels, key=lambda level: key_of(deal, level))
