"""What only running can tell of a problem's tests: the reference's results, and pytest's cases.

It is found once and stored, before anything is spent. So are the faults that would fail every
program: a missing package or fixture, or a checker that refuses the expected answers.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import duckdb

from ingest.grading.checking import as_calls, case_of
from ingest.grading.pool import Pool, Task, missing_package
from ingest.grading.verdicts import TimeLimits, Verdict
from ingest.problems.problem import Problem, PytestCase, ReferenceTest
from warehouse.errors import UserError
from warehouse.progress import Progress
from warehouse.schema import tables_in
from warehouse.tables import insert

# Lets pytest import the tests of a task that has no solution.py.
_STAND_IN = """
from unittest.mock import MagicMock as _Mock
globals().update((name, _Mock(__name__=name)) for name in {names!r})
"""


class Found(NamedTuple):
    """For each test, a result as JSON or a case's name, or None; and the reference's time."""

    entries: list[str | None]
    seconds: list[float]


def prepared(
    db: duckdb.DuckDBPyConnection, problems: Mapping[str, Problem], contexts: Mapping[str, str]
) -> dict[str, Problem]:
    """Return the problems, each with whatever has been found of its tests."""
    stored = _stored(db, problems, contexts)
    return {
        key: _completed(problem, stored[key]) if key in stored else problem
        for key, problem in problems.items()
    }


def prepare_missing(
    db: duckdb.DuckDBPyConnection,
    problems: Mapping[str, Problem],
    contexts: Mapping[str, str],
    pool: Pool,
    limits: TimeLimits,
    progress: Progress,
) -> None:
    stored = _stored(db, problems, contexts)
    missing = {contexts[k]: p for k, p in problems.items() if _needs_it(p) and k not in stored}
    if not missing:
        return
    with progress.stage("Preparing tests", len(missing)) as advance:
        for task, verdicts in pool.grade(_first_run(each, limits) for each in missing.values()):
            problem = problems[task.problem.problem_id]
            if problem.suite:
                found = _cases(task, verdicts[0], pool)
            elif isinstance(problem.tests[0], ReferenceTest):
                results = [each.answer[0] if each.answer else None for each in verdicts]
                found = Found(results, [each.seconds for each in verdicts])
            else:
                _refuse_broken_checker(problem, verdicts)
                found = Found([], [])
            row = {"grading_context": contexts[problem.problem_id], **found._asdict()}
            insert(db, "raw.prepared_tests", [row])
            advance()


def _needs_it(problem: Problem) -> bool:
    return bool(problem.tests) and (
        bool(problem.checker) or isinstance(problem.tests[0], ReferenceTest | PytestCase)
    )


def _stored(
    db: duckdb.DuckDBPyConnection, problems: Mapping[str, Problem], contexts: Mapping[str, str]
) -> dict[str, Found]:
    wanted = {key: contexts[key] for key, problem in problems.items() if _needs_it(problem)}
    # `plan` reads a warehouse as it is, however old.
    if not wanted or "raw.prepared_tests" not in tables_in(db, "raw"):
        return {}
    query = "from raw.prepared_tests where grading_context in (select unnest(string_split(?, ' ')))"
    rows = db.execute(query, [" ".join(wanted.values())]).fetchall()
    found = {context: Found(entries, seconds) for context, entries, seconds in rows}
    return {key: found[context] for key, context in wanted.items() if context in found}


def _completed(problem: Problem, found: Found) -> Problem:
    if problem.suite:
        cases = [PytestCase(name, place) for place, name in enumerate(found.entries) if name]
        return replace(problem, tests=tuple(cases))
    tests = [
        ReferenceTest(
            test.packed, test.tolerance, test.compared_as, (entry or "").encode(), seconds
        )
        for test, entry, seconds in zip(problem.tests, *found, strict=False)
        if isinstance(test, ReferenceTest)
    ]
    return replace(problem, tests=tuple(tests)) if tests else problem


def _first_run(problem: Problem, limits: TimeLimits) -> Task:
    if problem.suite:
        return Task(problem, [*problem.references, _stand_in(problem)][0], limits)
    if isinstance(problem.tests[0], ReferenceTest):
        return Task(problem, problem.references[0], limits)
    cases = [(given, expected, expected) for given, expected in map(case_of, problem.tests)]
    return Task(*as_calls(problem, cases), limits)


def _stand_in(problem: Problem) -> str:
    return _STAND_IN.format(names=[problem.entry_point, *sorted(problem.test_names)])


def _cases(listing: Task, verdict: Verdict, pool: Pool) -> Found:
    """Run the listed cases once, and leave out those that are skipped or expected to fail."""
    problem = listing.problem
    names, faults = verdict.answer[0] if verdict.answer else ([], [verdict.detail])
    for fault in faults:
        _refuse_missing_parts(problem, fault)
        if listing.code != _stand_in(problem):  # If the fault is the reference's, it fails later.
            ((task, (again,)),) = pool.grade([listing._replace(code=_stand_in(problem))])
            return _cases(task, again, pool)
        raise UserError(
            f"pytest cannot load this task's tests: {fault}.",
            where=f"problem {problem.problem_id}",
            fix="correct them, so that `pytest` runs in the task's folder.",
        )
    cases = _completed(problem, Found(names, []))
    ((_, verdicts),) = pool.grade([listing._replace(problem=cases)])
    for each in verdicts:
        _refuse_missing_parts(problem, each.detail)
    kept = [None if v.detail == "Skipped" else n for n, v in zip(names, verdicts, strict=True)]
    return Found(kept, [each.seconds for each in verdicts])


def _refuse_missing_parts(problem: Problem, detail: str) -> None:
    kind, _, message = detail.partition(": ")
    if kind == "ModuleNotFoundError" or (kind == "ImportError" and "solution" not in message):
        raise missing_package(problem, message)
    if kind == "FixtureLookupError":
        raise UserError(
            f"this task's tests cannot run: {message}.",
            where=f"problem {problem.problem_id}",
            fix="define it in a conftest.py, or name its plugin there in `pytest_plugins`.",
        )


def _refuse_broken_checker(problem: Problem, rulings: list[Verdict]) -> None:
    """Where there is a reference, the expected answers may be blanks that the checker ignores."""
    for place, ruling in enumerate(rulings):
        _refuse_missing_parts(problem, ruling.detail)
        if ruling.outcome != "pass" and not problem.references:
            raise UserError(
                f"the checker refuses the expected answer of test {place}: {ruling.detail}.",
                where=f"problem {problem.problem_id}",
                fix="make `check(given, expected, actual)` return True for a right answer.",
            )
