"""Calling a function hundreds of times, cheaply, for results to compare with a reference's."""

from __future__ import annotations

import marshal
import os
import signal
import time
from array import array
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .plain import NotPlainError, as_python_compares, encode
from .program import (
    REPORT_DESCRIPTOR,
    describe,
    entry_point_of,
    fail_every_step,
    load_program,
    to_json,
)
from .protocol import MAX_OUTPUT_BYTES, Job

_VIEWS: dict[str, Callable[[Any], Any]] = {"set": set, "bool": bool}
_LONG = 5000
# A program that has timed out has failed. What is left to learn is how many tests it passes, and
# that must not cost hundreds of full time limits.
_FIRST_SHORT_SECONDS, _SHORTEST_SECONDS, _TIMES_THE_REFERENCE = 0.2, 0.005, 5
_LIMITS_IN_ALL = 10


class _OutOfTime(BaseException):
    pass


def run_calls(job: Job) -> int:
    """Report as `run_steps` does. A step is `(kind, arguments, view, reference's seconds)`."""
    started = time.process_time()
    try:
        function = entry_point_of(load_program(job, {}), job)
    except BaseException as error:
        return fail_every_step(job, error)
    timeouts, written = job.timeouts, 0
    allowance = _LIMITS_IN_ALL * job.seconds
    for kind, arguments, view, reference_seconds in job.steps[job.first_step :]:
        allowance += _TIMES_THE_REFERENCE * reference_seconds
        limit = 0.0
        if timeouts or started > allowance:
            floor = max(_SHORTEST_SECONDS, _FIRST_SHORT_SECONDS * 0.5 ** max(0, timeouts - 1))
            limit = max(floor, _TIMES_THE_REFERENCE * reference_seconds)
        outcome, text = _attempt(function, marshal.loads(arguments), view, limit, kind == "digest")
        timeouts += outcome == "timeout"
        now = time.process_time()
        line = f'["{outcome}",{text},{now - started:.6f}]\n'
        if written and written + len(line) > MAX_OUTPUT_BYTES:
            break
        written += os.write(REPORT_DESCRIPTOR, line.encode())
        started = now
    return 0


def _attempt(
    function: Callable[..., Any], arguments: list[Any], view: str, limit: float, may_digest: bool
) -> tuple[str, str]:
    try:
        value = _within(limit, function, arguments) if limit else function(*arguments)
    except _OutOfTime:
        return "timeout", to_json(f"still running after {limit:.3g} s")
    except BaseException as error:
        return "error", to_json(describe(error))
    try:
        value = _VIEWS[view](value) if view else value
        value = _digested(value) if may_digest else value
        try:
            return "value", to_json(encode(value))
        except NotPlainError:
            return "value", to_json(encode(as_python_compares(value)))
    except NotPlainError as error:
        return "wrong", to_json(f"an object of type {error}, which is not a plain value")
    except Exception as error:
        return "wrong", to_json(f"a value that cannot be compared ({describe(error)})")


def _within(seconds: float, function: Callable[..., Any], arguments: list[Any]) -> Any:
    """A program that catches this is still ended from outside, by the supervisor."""
    is_running, is_late = True, False

    def interrupt(*_: object) -> None:
        nonlocal is_late
        if is_running:
            is_late = True
            raise _OutOfTime

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return function(*arguments)
    finally:
        is_running = False
        signal.setitimer(signal.ITIMER_PROF, 0)
        if is_late:
            raise _OutOfTime


def _digested(value: Any) -> Any:
    """Replace a very long text, integer, or list of whole numbers or of rows of text by its hash.

    Spelling these out would take most of the grading's time, and no tolerance applies to them.
    """
    kind = type(value)
    if kind is int and value.bit_length() > _LONG:
        size = value.bit_length() // 8 + 1
        return _digest(f"an integer of {size} bytes", value.to_bytes(size, "big", signed=True))
    if kind not in (str, list, tuple) or len(value) <= _LONG:
        return value
    if kind is str:
        start = f"a text of {len(value)} characters, from {value[:40]!r}"
        return _digest(start, value.encode(errors="surrogatepass"))
    kinds = set(map(type, value))
    with suppress(OverflowError, ValueError, TypeError):
        if kinds == {tuple} and set(map(type, value[0])) == {str}:
            # Such as all combinations, whose items are too many even to copy. The seed is fixed.
            start = f"a {kind.__name__} of {len(value)} tuples, from {value[0][:5]!r:.100}"
            return _digest(start, str(hash(tuple(value))).encode())
        if kinds <= {int, bool, float}:
            whole = kind(map(int, value)) if float in kinds else value
            if whole is value or whole == value:
                start = f"a {kind.__name__} of {len(value)} numbers, from {[*map(int, whole[:5])]}"
                return _digest(start, array("q", whole).tobytes())
    return value


def _digest(summary: str, content: bytes) -> str:
    import hashlib  # Not in the server, where its library would slow every fork.

    return f"<{summary}, with the hash {hashlib.sha256(content).hexdigest()[:32]}>"
