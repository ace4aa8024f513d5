"""Grading what is not graded yet: first the references, then the programs."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

import duckdb

from ingest.grading.commands import toolchain_key
from ingest.grading.interpreter import describe_interpreter
from ingest.grading.pool import Pool, Task
from ingest.grading.preparation import prepare_missing, prepared
from ingest.grading.verdicts import TimeLimits
from ingest.problems.problem import Problem, ReferenceTest
from ingest.problems.tasks import TEST_FILES
from ingest.study.settings import Grading
from ingest.workers.backlog import backlog
from warehouse.keys import key_of
from warehouse.progress import Progress
from warehouse.tables import batches, insert

VERSION = 1
"""Raise this when a change could give a stored program another outcome."""

# Some of APPS's solutions are Python 2 or were damaged, so one that fails proves little.
_REFERENCES_TRIED = 10

# Two problems can have the same tests, and so the same context. The code is joined last, so that
# only what is missing is ever held in memory.
_MISSING = """
    with missing as (
        select max(problem_id) as problem_id, min(extraction_id) as extraction_id
        from raw.samples
        join raw.prompts using (prompt_id)
        join raw.problems using (problem_id)
        join raw.extractions using (extraction_id)
        anti join raw.gradings using (grading_context, code_id)
        where status in ('ok', 'no_reference')
        group by grading_context, code_id
    )
    select problem_id, code from missing join raw.extractions using (extraction_id)
    order by problem_id, code_id
"""


class Standing(NamedTuple):
    """What its references say about a problem."""

    problem: Problem
    """With the tests that only running could find."""
    grading_context: str
    status: Literal["ok", "no_reference", "reference_fails", "no_tests"]
    reference: str | None = None
    seconds: float | None = None

    @property
    def is_usable(self) -> bool:
        return self.status in ("ok", "no_reference")


def environment_key(settings: Grading) -> str:
    """Return a key of all that decides a verdict, apart from the problem and the program."""
    limits = (settings.timeout, settings.memory_mb, settings.preload, settings.sandbox)
    return key_of(VERSION, describe_interpreter(settings), limits)


class Grader:
    def __init__(self, settings: Grading, problems: Mapping[str, Problem], pool: Pool) -> None:
        self._timeout = settings.timeout
        self._problems = problems
        self._pool = pool
        environment = environment_key(settings)
        languages = {each.language for each in problems.values()} - {"python"}
        environments = {each: key_of(environment, toolchain_key(each)) for each in languages}
        self._contexts = {
            problem_id: key_of(
                environments.get(each.language, environment),
                each.entry_point,
                each.preamble,
                _spelt(each.tests),
                *_other_deciders(each),
            )
            for problem_id, each in problems.items()
        }

    def standings(self, db: duckdb.DuckDBPyConnection) -> dict[str, Standing]:
        """Judge each problem by those of its references that have been graded."""
        graded = self._graded_references(db)
        standings = {}
        for problem_id, problem in prepared(db, self._problems, self._contexts).items():
            context, times = self._contexts[problem_id], graded[problem_id]
            passing = [
                (c, s) for c, s in zip(problem.references, times, strict=False) if s is not None
            ]
            if not problem.tests:
                standings[problem_id] = Standing(problem, context, "no_tests")
            elif passing:
                standings[problem_id] = Standing(problem, context, "ok", *passing[0])
            else:
                standings[problem_id] = Standing(
                    problem, context, "reference_fails" if times else "no_reference"
                )
        return standings

    def grade_references(self, db: duckdb.DuckDBPyConnection, progress: Progress) -> None:
        """Try each problem's references in turn, until one passes."""
        limits = TimeLimits.of(self._timeout, 0)  # One that has timed out has failed anyway.
        prepare_missing(db, self._problems, self._contexts, self._pool, limits, progress)
        problems = prepared(db, self._problems, self._contexts)
        tasks = self._next_references(db, problems, limits)
        with progress.stage("Grading references", len(tasks)) as advance:
            while tasks:
                distinct = {(self._contexts[t.problem.problem_id], t.code): t for t in tasks}
                unsettled = len(tasks)
                for passes in self._grade(db, distinct.values()):
                    advance(sum(passes))
                    unsettled -= sum(passes)
                tasks = self._next_references(db, problems, limits)
                advance(unsettled - len(tasks))  # These have no reference left to try.

    def grade_programs(self, db: duckdb.DuckDBPyConnection, progress: Progress) -> None:
        if not (missing := backlog(db, _MISSING)):
            return
        standings = self.standings(db)
        limits = {key: TimeLimits.of(self._timeout, s.seconds) for key, s in standings.items()}
        tasks = (Task(standings[key].problem, code, limits[key]) for key, code in missing)
        with progress.stage("Grading programs", len(missing)) as advance:
            for passes in self._grade(db, tasks):
                advance(len(passes))

    def _grade(self, db: duckdb.DuckDBPyConnection, tasks: Iterable[Task]) -> Iterator[list[bool]]:
        """Store a batch at a time, and yield whether each of its programs passed every test."""
        for batch in batches(self._pool.grade(tasks)):
            rows = [
                {
                    "grading_context": self._contexts[task.problem.problem_id],
                    "code_id": key_of(task.code),
                    "outcomes": [verdict.outcome for verdict in verdicts],
                    "details": [verdict.detail or None for verdict in verdicts],
                    "slowest_seconds": max(verdict.seconds for verdict in verdicts),
                }
                for task, verdicts in batch
            ]
            insert(db, "raw.gradings", rows)
            yield [all(each.outcome == "pass" for each in verdicts) for _, verdicts in batch]

    def _graded_references(self, db: duckdb.DuckDBPyConnection) -> dict[str, list[float | None]]:
        """For each problem, the time of each reference graded so far, or None where it failed."""
        candidates = {
            problem_id: [key_of(code) for code in problem.references[:_REFERENCES_TRIED]]
            for problem_id, problem in self._problems.items()
        }
        rows = db.execute(
            """
            select
                grading_context, code_id,
                if(list_distinct(outcomes) = ['pass'], slowest_seconds, null)
            from raw.gradings where code_id in (select unnest(string_split(?, ' ')))
            """,
            [" ".join(key for keys in candidates.values() for key in keys)],
        ).fetchall()
        stored = {(context, code_id): seconds for context, code_id, seconds in rows}
        graded: dict[str, list[float | None]] = {problem_id: [] for problem_id in candidates}
        for problem_id, keys in candidates.items():
            for key in keys:
                if (self._contexts[problem_id], key) not in stored:
                    break
                graded[problem_id].append(stored[self._contexts[problem_id], key])
        return graded

    def _next_references(
        self, db: duckdb.DuckDBPyConnection, problems: Mapping[str, Problem], limits: TimeLimits
    ) -> list[Task]:
        return [
            Task(problem, problem.references[len(times)], limits)
            for key, times in self._graded_references(db).items()
            if (problem := problems[key]).tests
            and all(seconds is None for seconds in times)
            and len(times) < min(len(problem.references), _REFERENCES_TRIED)
        ]


def _other_deciders(problem: Problem) -> list[Any]:
    """Return what decides a verdict besides the tests. For most problems there is nothing."""
    deciders: list[Any] = [problem.checker] if problem.checker else []
    if suite := problem.suite:
        files = {name: hashlib.sha256(content).hexdigest() for name, content in suite.files.items()}
        return [*deciders, suite.folder, files, TEST_FILES, problem.references]
    if any(isinstance(test, ReferenceTest) for test in problem.tests[:1]):
        return [*deciders, problem.references]
    return deciders


def _spelt(value: Any) -> Any:
    """Spell out tests as JSON, keeping apart what JSON would not, and sets in a fixed order."""
    if isinstance(value, ReferenceTest):  # There are too many to take apart.
        return repr(value)
    if isinstance(value, set | frozenset):
        return ["set", sorted(map(repr, value))]
    if isinstance(value, list | tuple):
        return [type(value).__name__, *map(_spelt, value)]
    return ["dict", *map(_spelt, value.items())] if isinstance(value, dict) else repr(value)
