"""Measuring what is not measured yet: first the syntax, which decides what else can be."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import duckdb

from ingest.measuring import jobs
from ingest.measuring.contexts import rule_files
from ingest.measuring.pool import Pool, Task
from ingest.problems.problem import Problem
from ingest.study.settings import Metrics
from warehouse.progress import Progress
from warehouse.tables import insert

_CPU_SECONDS_PER_PROGRAM = 10

_SAMPLES_WITH_CODE = """
    raw.samples
    join raw.prompts using (prompt_id)
    join raw.problems using (problem_id)
    join (from raw.extractions where code is not null) using (extraction_id)
"""
_MISSING_PROGRAMS = f"""
    select distinct on ({{context}}, code_id) language, {{context}}, code_id, code
    from {_SAMPLES_WITH_CODE}
    left join raw.syntax_checks as checked using (code_context, code_id)
    anti join {{table}} using ({{context}}, code_id)
    where {{condition}}
    order by language
"""
# dbt's stg_measurements finds a group by the same group_id.
_MISSING_GROUPS = f"""
    with groups as (
        select
            language, problem_id, model, similarity_context,
            md5(string_agg(code_id, ' ' order by code_id)) as group_id,
            list((code_id, code) order by code_id) filter (n_errors is not null) as programs
        from {_SAMPLES_WITH_CODE}
        join raw.syntax_checks using (code_context, code_id)
        group by language, problem_id, model, similarity_context, prompt_id
    )
    select distinct on (similarity_context, group_id)
        language, similarity_context, group_id, problem_id, coalesce(programs, [])
    from groups anti join raw.similarities using (similarity_context, group_id)
    order by language, problem_id, model
"""


class _Batch(NamedTuple):
    """A task, and where its results go."""

    task: Task
    table: str
    keys: list[dict[str, str]]


def measure_missing(
    db: duckdb.DuckDBPyConnection,
    problems: Mapping[str, Problem],
    settings: Metrics,
    progress: Progress,
) -> None:
    with Pool() as pool:
        _run(db, pool, progress, "Checking syntax", list(_syntax_checks(db)))
        # The scans go first, so that semgrep starts while the rest is under way.
        batches = [*_scans(db, settings), *_style_checks(db), *_comparisons(db, problems)]
        _run(db, pool, progress, "Measuring code", batches)


def _run(
    db: duckdb.DuckDBPyConnection, pool: Pool, progress: Progress, title: str, batches: list[_Batch]
) -> None:
    with progress.stage(title, sum(len(batch.keys) for batch in batches)) as advance:
        for place, results in pool.run(batch.task for batch in batches):
            _, table, keys = batches[place]
            insert(db, table, [key | found for key, found in zip(keys, results, strict=True)])
            advance(len(keys))


def _syntax_checks(db: duckdb.DuckDBPyConnection) -> Iterator[_Batch]:
    table = "raw.syntax_checks"
    for language, keys, codes in _missing_programs(db, table, "code_context", "true", size=1000):
        yield _Batch(
            Task(jobs.check_syntax, language, codes, _CPU_SECONDS_PER_PROGRAM), table, keys
        )


def _style_checks(db: duckdb.DuckDBPyConnection) -> Iterator[_Batch]:
    table, parses = "raw.style_checks", "checked.n_errors = 0"
    for language, keys, codes in _missing_programs(db, table, "code_context", parses, size=200):
        yield _Batch(Task(jobs.check_style, language, codes, _CPU_SECONDS_PER_PROGRAM), table, keys)


def _scans(db: duckdb.DuckDBPyConnection, settings: Metrics) -> Iterator[_Batch]:
    table, parses = "raw.scans", "checked.n_errors = 0"
    for language, keys, codes in _missing_programs(db, table, "scan_context", parses, size=2000):
        job = functools.partial(jobs.check_security, rule_files(language, settings))
        yield _Batch(Task(job, language, codes, cpu_seconds=0), table, keys)  # It times itself.


def _comparisons(
    db: duckdb.DuckDBPyConnection, problems: Mapping[str, Problem]
) -> Iterator[_Batch]:
    for language, rows in _slices(db.sql(_MISSING_GROUPS).fetchall(), size=100):
        keys = [{"similarity_context": context, "group_id": key} for context, key, *_ in rows]
        groups = [jobs.Group(programs, problems[key].references) for *_, key, programs in rows]
        # No limit is needed: these programs were parsed in time, and the rest is linear.
        yield _Batch(Task(jobs.compare, language, groups, cpu_seconds=0), "raw.similarities", keys)


def _missing_programs(
    db: duckdb.DuckDBPyConnection, table: str, context: str, condition: str, size: int
) -> Iterator[tuple[str, list[dict[str, str]], list[str]]]:
    query = _MISSING_PROGRAMS.format(table=table, context=context, condition=condition)
    for language, rows in _slices(db.sql(query).fetchall(), size):
        yield language, [{context: row[0], "code_id": row[1]} for row in rows], [r[2] for r in rows]


def _slices(rows: Sequence[Any], size: int) -> Iterator[tuple[str, list[Any]]]:
    """Cut rows that begin with their language into slices of one language each."""
    for language, of_language in groupby(rows, key=lambda row: row[0]):
        rest = [row[1:] for row in of_language]
        for start in range(0, len(rest), size):
            yield language, rest[start : start + size]
