"""Extracting the code of every reply that has not had it done."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import replace

import duckdb

from ingest.extraction.answer import VERSION
from ingest.extraction.jobs import extract_each
from ingest.problems.problem import Problem, Suite
from ingest.workers.backlog import Backlog, backlog, chunks
from ingest.workers.pool import Workers
from ingest.workers.process import Task
from warehouse.keys import key_of
from warehouse.progress import Progress
from warehouse.tables import Row, batches, insert

_CPU_SECONDS_PER_REPLY = 60
"""Far more than the longest reply that is read at all needs, even on a slow machine."""
_CHARACTERS_IN_A_TASK = 200_000

# The replies are joined last, so that only keys are held in memory.
_MISSING = """
    with missing as (
        select min(samples.rowid) as place, min(problem_id) as problem_id
        from raw.samples join raw.prompts using (prompt_id)
        anti join raw.extractions using (extraction_id)
        where extraction_id is not null
        group by extraction_id
    )
    select extraction_id, problem_id, response
    from raw.samples join missing on samples.rowid = missing.place
"""


def extraction_id(problem: Problem, response: str) -> str:
    function = (problem.entry_point, problem.may_be_a_method, problem.stub, problem.preamble)
    kind = (problem.language, bool(problem.suite))
    return key_of(VERSION, function, sorted(problem.test_names), response, kind)


def extract_missing(
    db: duckdb.DuckDBPyConnection,
    problems: Mapping[str, Problem],
    workers: Workers,
    progress: Progress,
) -> None:
    """A reply that hangs or crashes the extractor is stored as one without code."""
    missing = backlog(db, _MISSING)
    with progress.stage("Extracting code", len(missing)) as advance:
        for batch in batches(_extractions(missing, problems, workers)):
            insert(db, "raw.extractions", batch)
            advance(len(batch))


def _extractions(
    missing: Backlog, problems: Mapping[str, Problem], workers: Workers
) -> Iterator[Row]:
    without_tests = functools.cache(lambda problem_id: _without_tests(problems[problem_id]))

    def tasks() -> Iterator[tuple[list[str], Task]]:
        for rows in chunks(missing, _CHARACTERS_IN_A_TASK, lambda row: len(row[2]) + 100):
            replies = [(response, without_tests(problem_id)) for _, problem_id, response in rows]
            yield [row[0] for row in rows], Task(extract_each, replies, _CPU_SECONDS_PER_REPLY)

    for keys, codes in workers.run(tasks()):
        for key, code in zip(keys, codes, strict=True):
            yield {"extraction_id": key, "code_id": key_of(code), "code": code}


def _without_tests(problem: Problem) -> Problem:
    """They can take megabytes, and extraction asks only whether they are a suite."""
    suite = problem.suite and Suite("", {}, (), ())
    return replace(problem, tests=(), references=(), suite=suite)
