"""Letting a problem's own checker decide, in a confined process apart from the program's."""

from typing import Any

from ingest.grading.forms.registry import grade
from ingest.grading.reports import decode
from ingest.grading.verdicts import DETAIL_CHARACTERS, TimeLimits, Verdict
from ingest.grading.worker import Worker
from ingest.problems.problem import CallTest, Problem, ReferenceTest, StdinTest, Test

_WRAPPER = "\n\ndef _accepts(*case):\n    return bool(check(*case))\n"


def checked(
    worker: Worker, problem: Problem, verdicts: list[Verdict], limits: TimeLimits
) -> list[Verdict]:
    """Decide each answer that was left for the checker. One that makes it raise is wrong."""
    if isinstance(problem.tests[0], ReferenceTest) and problem.tests[0].expected is None:
        return verdicts  # The reference's first run, which makes the expected results.
    answers = {place: each.answer[0] for place, each in enumerate(verdicts) if each.answer}
    # A program's outputs can be too large to hand over together.
    is_script = isinstance(problem.tests[0], StdinTest)
    verdicts = list(verdicts)
    for group in [[place] for place in answers] if is_script else [list(answers)]:
        cases = [(*case_of(problem.tests[place]), answers[place]) for place in group]
        for place, ruling in zip(
            group, grade(worker, *as_calls(problem, cases), limits), strict=True
        ):
            verdicts[place] = _verdict(answers[place], ruling, verdicts[place].seconds, is_script)
    return verdicts


def case_of(test: Test) -> tuple[Any, Any]:
    """Return what the checker gets as `given` and `expected`."""
    if isinstance(test, StdinTest):
        return test.stdin.decode(errors="replace"), test.expected.decode(errors="replace")
    if isinstance(test, ReferenceTest):
        return test.arguments, decode(test.expected or b"null")
    assert isinstance(test, CallTest)
    return test.arguments, test.expected


def as_calls(problem: Problem, cases: list[tuple[Any, Any, Any]]) -> tuple[Problem, str]:
    """Return a problem and a program whose tests pass where the checker accepts the case."""
    tests = tuple(CallTest(list(case), True) for case in cases)
    calls = Problem(problem.problem_id, "", entry_point="_accepts", tests=tests)
    return calls, problem.checker + _WRAPPER


def _verdict(answer: Any, ruling: Verdict, seconds: float, is_script: bool) -> Verdict:
    if ruling.outcome == "pass":
        return Verdict("pass", seconds=seconds)
    detail = answer[:DETAIL_CHARACTERS] if is_script else Verdict.wrong_value(answer).detail
    if ruling.outcome != "wrong":
        detail += f"\n(the checker: {ruling.detail})"
    return Verdict("wrong", detail)
