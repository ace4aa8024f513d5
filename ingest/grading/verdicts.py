"""What grading says of one test, and how long a test may take."""

import reprlib
from typing import Any, Literal, NamedTuple

Outcome = Literal["pass", "wrong", "error", "timeout"]

DETAIL_CHARACTERS = 300
_SHORTEST_LIMIT_SECONDS = 0.2
_TIMES_THE_REFERENCE = 20


class Verdict(NamedTuple):
    outcome: Outcome
    detail: str = ""
    """For a failure, the start of what the program gave or raised."""
    seconds: float = 0.0
    answer: tuple[Any, ...] = ()
    """Holds what the program gave, where that is for a checker to judge or to be stored."""

    @classmethod
    def wrong_value(cls, value: object) -> "Verdict":
        return cls("wrong", Preview().repr(value)[:DETAIL_CHARACTERS])

    @classmethod
    def undecided(cls, answer: object, seconds: float) -> "Verdict":
        """It is wrong until something accepts it."""
        return cls("wrong", "", seconds, (answer,))


class TimeLimits(NamedTuple):
    first: float
    after_a_timeout: float

    @classmethod
    def of(cls, limit: float, reference_seconds: float | None) -> "TimeLimits":
        """A program that has hung once is not given the full limit on every later test."""
        if reference_seconds is None:
            return cls(limit, limit)
        shorter = max(_SHORTEST_LIMIT_SECONDS, _TIMES_THE_REFERENCE * reference_seconds)
        return cls(limit, min(limit, shorter))


class Preview(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxstring = 3, DETAIL_CHARACTERS
        self.maxlist = self.maxtuple = self.maxdict = self.maxset = self.maxfrozenset = 20

    def repr_int(self, x: int, level: int) -> str:
        return repr(x) if x.bit_length() < 900 else f"<an integer of {x.bit_length()} bits>"
