"""A task's own pytest cases, which run beside the program and decide for themselves."""

from ingest.grading.forms.seal import SEAL, if_sealed
from ingest.grading.reports import lines_of, read_report, settled
from ingest.grading.sandbox.protocol import Job
from ingest.grading.verdicts import Verdict
from ingest.grading.worker import Worker
from ingest.problems.problem import Problem, PytestCase


def run(
    worker: Worker, problem: Problem, code: str, earlier: list[Verdict], seconds: float
) -> list[Verdict]:
    suite = problem.suite
    assert suite is not None
    cases = [test for test in problem.tests[len(earlier) :] if isinstance(test, PytestCase)]
    ending = worker.run(
        Job(
            "",
            seconds,
            steps=tuple(("case", *case) for case in cases),
            files={**suite.files, f"{suite.folder}/solution.py": code.encode(errors="replace")},
            suite=(suite.folder, suite.plugins, SEAL),
        )
    )
    verdicts = []
    for case, report in zip(cases, map(read_report, lines_of(ending)), strict=False):
        if report.kind != "value":
            verdicts.append(report.failure())
        elif case.name:
            verdicts.append(if_sealed(report))
        else:
            verdicts.append(Verdict.undecided(report.value, report.seconds))
    return settled(ending, verdicts, len(cases))
