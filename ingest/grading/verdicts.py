"""Grading one program: run it in a worker, and decide each test's outcome out of its reach."""

import json
import reprlib
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ingest.grading.comparison import same_output, same_value
from ingest.grading.sandbox import plain
from ingest.grading.sandbox.protocol import Ending, Job
from ingest.grading.worker import Worker
from ingest.problems.asserts import COMPARISONS
from ingest.problems.problem import AssertTest, CallTest, Problem, StdinTest

Outcome = Literal["pass", "wrong", "error", "timeout"]

_SHORTEST_LIMIT_SECONDS = 0.2
_TIMES_THE_REFERENCE = 20
_DETAIL_CHARACTERS = 300


class Verdict(NamedTuple):
    outcome: Outcome
    detail: str = ""
    """For a failure, the start of what the program gave or raised."""
    seconds: float = 0.0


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


def grade(worker: Worker, problem: Problem, code: str | None, limits: TimeLimits) -> list[Verdict]:
    if code is None:
        return [Verdict("error", "the reply has no usable code")] * len(problem.tests)
    verdicts: list[Verdict] = []
    seconds = limits.first
    while len(verdicts) < len(problem.tests):
        test = problem.tests[len(verdicts)]
        if isinstance(test, StdinTest):
            verdicts.append(_run_script(worker, code, test, seconds))
        else:
            verdicts += _run_function(worker, problem, code, verdicts, seconds)
        if verdicts[-1].outcome == "timeout":
            seconds = limits.after_a_timeout
    return verdicts


def _run_script(worker: Worker, code: str, test: StdinTest, seconds: float) -> Verdict:
    return judge_script(worker.run(Job(code, seconds, stdin=test.stdin)), test)


def judge_script(ending: Ending, test: StdinTest) -> Verdict:
    if ending.kind != "done":
        return Verdict("timeout" if ending.kind == "timeout" else "error", ending.detail)
    if same_output(ending.output, test.expected):
        return Verdict("pass", seconds=ending.seconds)
    return Verdict("wrong", ending.output[:_DETAIL_CHARACTERS].decode(errors="replace"))


def _run_function(
    worker: Worker, problem: Problem, code: str, earlier: list[Verdict], seconds: float
) -> list[Verdict]:
    """Run the tests that have no verdict in one process, and return at least one verdict."""
    tests = [test for test in problem.tests if not isinstance(test, StdinTest)]
    first = len(earlier)
    broke = {place for place, each in enumerate(earlier) if each.outcome in ("error", "timeout")}
    calls = ("candidate(", f"{problem.entry_point}(")
    steps = tuple(_step(test, calls * (place in broke)) for place, test in enumerate(tests))
    ending = worker.run(
        Job(code, seconds, None, problem.preamble, problem.entry_point, steps, first)
    )
    remaining = tests[first:]
    verdicts = list(map(_judge, remaining, _reports(ending.output)))
    if ending.kind == "excess":  # The tests share the folder, so no one test is to blame.
        return [Verdict("error", ending.detail)] * min(len(verdicts) + 1, len(remaining))
    if len(verdicts) < len(remaining) and (ending.kind != "done" or not verdicts):
        outcome: Outcome = "timeout" if ending.kind == "timeout" else "error"
        verdicts.append(Verdict(outcome, ending.detail or "the process ended during the test"))
    return verdicts


def _step(test: CallTest | AssertTest, left_out: tuple[str, ...]) -> tuple[Any, ...]:
    """A new process replays earlier tests' set-up, without the calls that may have broken one."""
    if isinstance(test, CallTest):
        return "call", test.arguments
    setup = tuple(each for each in test.setup if not any(call in each for call in left_out))
    return "value" if test.comparison else "run", setup, test.source


def _reports(output: bytes) -> Iterator[tuple[str, object, float]]:
    """Read the child's complete lines. The program can write anything there."""
    start = 0
    while end := output.find(b"\n", start) + 1:
        try:
            kind, value, seconds = _decode(output[start:end].decode())
            yield kind, value, float(seconds)
        except RecursionError:
            yield "wrong", "a value that is nested too deeply", 0.0
        except (ValueError, TypeError, KeyError, OverflowError):
            yield "error", "the program wrote over its results", 0.0
        start = end


def _short_integer(digits: str) -> int:
    if len(digits) > plain.MAX_DECIMAL_DIGITS:
        raise ValueError("long integers are sent in hexadecimal")
    return int(digits)


_decode = json.JSONDecoder(object_hook=plain.decode_object, parse_int=_short_integer).decode


def _judge(test: CallTest | AssertTest, report: tuple[str, object, float]) -> Verdict:
    kind, value, seconds = report
    if kind != "value":
        message = value[:_DETAIL_CHARACTERS] if isinstance(value, str) else ""
        return Verdict("wrong" if kind == "wrong" else "error", message)
    try:
        if _is_expected(value, test):
            return Verdict("pass", seconds=seconds)
    except (TypeError, RecursionError):  # Such as None < 0.001.
        pass
    return Verdict("wrong", Preview().repr(value)[:_DETAIL_CHARACTERS])


def _is_expected(value: object, test: CallTest | AssertTest) -> bool:
    expected = test.expected
    if isinstance(test, AssertTest):
        return not test.comparison or bool(COMPARISONS[test.comparison](value, expected))
    is_wrapped = isinstance(expected, list) and len(expected) == 1
    return same_value(value, expected) or (is_wrapped and same_value(value, expected[0]))


class Preview(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxstring = 3, _DETAIL_CHARACTERS
        self.maxlist = self.maxtuple = self.maxdict = self.maxset = 20

    def repr_int(self, x: int, level: int) -> str:
        return repr(x) if x.bit_length() < 900 else f"<an integer of {x.bit_length()} bits>"
