"""Grading one program: run it in a worker, and decide each test's outcome out of its reach."""

from collections.abc import Callable

from ingest.grading.forms import function, reference, script, suite
from ingest.grading.verdicts import TimeLimits, Verdict
from ingest.grading.worker import Worker
from ingest.problems.problem import (
    AssertTest,
    CallTest,
    Problem,
    PytestCase,
    ReferenceTest,
    StdinTest,
)

_FORMS: dict[type, Callable[[Worker, Problem, str, list[Verdict], float], list[Verdict]]] = {
    StdinTest: script.run,
    CallTest: function.run,
    AssertTest: function.run,
    ReferenceTest: reference.run,
    PytestCase: suite.run,
}


def grade(worker: Worker, problem: Problem, code: str | None, limits: TimeLimits) -> list[Verdict]:
    if code is None:
        return [Verdict("error", "the reply has no usable code")] * len(problem.tests)
    verdicts: list[Verdict] = []
    seconds = limits.first
    while len(verdicts) < len(problem.tests):
        verdicts += _FORMS[type(problem.tests[0])](worker, problem, code, verdicts, seconds)
        if verdicts[-1].outcome == "timeout":
            seconds = limits.after_a_timeout
    return verdicts
