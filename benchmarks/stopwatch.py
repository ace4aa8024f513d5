"""The time of a call in this process. `meter.py` measures a whole command."""

import resource
import time
from typing import NamedTuple


class Times(NamedTuple):
    seconds: float
    cpu_seconds: float


def timed(function, *arguments):
    """Return the result and its times. A process that the call starts counts once it has ended."""
    before = _now()
    result = function(*arguments)
    return result, Times(*(late - early for early, late in zip(before, _now(), strict=True)))


def _now():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime
