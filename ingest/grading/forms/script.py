"""A program that reads standard input, with a process for each test."""

from ingest.grading.comparison import same_output
from ingest.grading.sandbox.protocol import Ending, Job
from ingest.grading.verdicts import DETAIL_CHARACTERS, Verdict
from ingest.grading.worker import Worker
from ingest.problems.problem import Problem, StdinTest


def run(
    worker: Worker, problem: Problem, code: str, earlier: list[Verdict], seconds: float
) -> list[Verdict]:
    test = problem.tests[len(earlier)]
    assert isinstance(test, StdinTest)
    return [judge_output(worker.run(Job(code, seconds, stdin=test.stdin)), test, problem)]


def judge_output(ending: Ending, test: StdinTest, problem: Problem) -> Verdict:
    if ending.kind != "done":
        return Verdict("timeout" if ending.kind == "timeout" else "error", ending.detail)
    if problem.checker:
        return Verdict.undecided(ending.output.decode(errors="replace"), ending.seconds)
    if same_output(ending.output, test.expected):
        return Verdict("pass", seconds=ending.seconds)
    return Verdict("wrong", ending.output[:DETAIL_CHARACTERS].decode(errors="replace"))
