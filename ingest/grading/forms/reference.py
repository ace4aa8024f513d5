"""A function that must return what the reference returned, often on a thousand calls.

A result in the very bytes of the reference's passes without being decoded.
"""

from contextlib import suppress

from ingest.grading.comparison import same_result
from ingest.grading.reports import decode, lines_of, read_report, settled
from ingest.grading.sandbox.protocol import Job
from ingest.grading.verdicts import Verdict
from ingest.grading.worker import Worker
from ingest.problems.problem import Problem, ReferenceTest

_VALUE = b'["value",'
_FAILURES_WITH_DETAIL = 20


def run(
    worker: Worker, problem: Problem, code: str, earlier: list[Verdict], seconds: float
) -> list[Verdict]:
    tests = [test for test in problem.tests[len(earlier) :] if isinstance(test, ReferenceTest)]
    kind = "whole" if problem.checker else "digest"
    steps = tuple((kind, test.packed, test.compared_as, test.seconds) for test in tests)
    timeouts = sum(verdict.outcome == "timeout" for verdict in earlier)
    job = Job(code, seconds, None, problem.preamble, problem.entry_point, steps, timeouts=timeouts)
    ending = worker.run(job)

    failures = sum(bool(verdict.detail) for verdict in earlier)
    verdicts = []
    for test, line in zip(tests, lines_of(ending), strict=False):
        verdict = _judge(test, line, bool(problem.checker), failures < _FAILURES_WITH_DETAIL)
        failures += bool(verdict.detail)
        verdicts.append(verdict)
    return settled(ending, verdicts, len(tests))


def _judge(test: ReferenceTest, line: bytes, has_checker: bool, with_detail: bool) -> Verdict:
    start, _, seconds = line.rpartition(b",")
    spelt = start[len(_VALUE) :]
    if start.startswith(_VALUE) and (test.expected is None or spelt == test.expected):
        with suppress(ValueError):
            if test.expected is None:  # This is the reference's own run.
                return Verdict.undecided(spelt.decode(), float(seconds[:-1]))
            if not has_checker:
                return Verdict("pass", "", float(seconds[:-1]))

    report = read_report(line)
    if report.kind != "value":
        return report.failure() if with_detail else Verdict(report.failure().outcome)
    if not test.expected:
        return Verdict("error", "the reference gave no result for this test")
    if has_checker:
        return Verdict.undecided(report.value, report.seconds)
    with suppress(RecursionError):
        if same_result(report.value, decode(test.expected), test.tolerance):
            return Verdict("pass", seconds=report.seconds)
    return Verdict.wrong_value(report.value) if with_detail else Verdict("wrong")
