"""A function under calls with known results, or under asserts. Its tests share a process."""

from typing import Any

from ingest.grading.comparison import same_value
from ingest.grading.forms.seal import SEAL, if_sealed
from ingest.grading.reports import Report, lines_of, read_report, settled
from ingest.grading.sandbox.protocol import Job
from ingest.grading.verdicts import Verdict
from ingest.grading.worker import Worker
from ingest.problems.asserts import COMPARISONS
from ingest.problems.problem import AssertTest, CallTest, Problem


def run(
    worker: Worker, problem: Problem, code: str, earlier: list[Verdict], seconds: float
) -> list[Verdict]:
    tests = [test for test in problem.tests if isinstance(test, CallTest | AssertTest)]
    first = len(earlier)
    broke = {place for place, each in enumerate(earlier) if each.outcome in ("error", "timeout")}
    calls = ("candidate(", f"{problem.entry_point}(")
    steps = tuple(
        _step(test, calls * (place in broke), is_past=place < first)
        for place, test in enumerate(tests)
    )
    ending = worker.run(
        Job(code, seconds, None, problem.preamble, problem.entry_point, steps, first)
    )
    verdicts = [
        _judge(test, read_report(line), has_checker=bool(problem.checker))
        for test, line in zip(tests[first:], lines_of(ending), strict=False)
    ]
    return settled(ending, verdicts, len(tests) - first)


def _step(
    test: CallTest | AssertTest, left_out: tuple[str, ...], *, is_past: bool
) -> tuple[Any, ...]:
    """A new process replays earlier tests' set-up, without the calls that may have broken one."""
    if isinstance(test, CallTest):
        return "call", test.arguments
    setup = tuple(each for each in test.setup if not any(call in each for call in left_out))
    if is_past:
        return "value", setup, "None"
    if not test.comparison:
        return "value", (*setup, test.source), repr(SEAL)
    if test.comparison == "Is":
        sealed = f"{SEAL!r} if ({test.source}) is {test.expected} else {not test.expected}"
        return "value", setup, sealed
    return "value", setup, test.source


def _judge(test: CallTest | AssertTest, report: Report, *, has_checker: bool) -> Verdict:
    if report.kind != "value":
        return report.failure()
    if has_checker:
        return Verdict.undecided(report.value, report.seconds)
    if isinstance(test, AssertTest) and test.comparison in ("", "Is"):
        return if_sealed(report)
    try:
        if _is_expected(report.value, test):
            return Verdict("pass", seconds=report.seconds)
    except (TypeError, ValueError, RecursionError):  # Such as None < 0.001, or 300 in b"a".
        pass
    return Verdict.wrong_value(report.value)


def _is_expected(value: object, test: CallTest | AssertTest) -> bool:
    expected = test.expected
    if isinstance(test, AssertTest):
        return bool(COMPARISONS[test.comparison](value, expected))
    is_wrapped = isinstance(expected, list) and len(expected) == 1
    return same_value(value, expected) or (is_wrapped and same_value(value, expected[0]))
