"""Measuring what is not measured yet: first the syntax, which decides what else can be."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

import duckdb

from ingest.measuring import jobs
from ingest.measuring.contexts import rule_files
from ingest.problems.problem import Problem
from ingest.study.settings import Metrics
from ingest.workers.backlog import Backlog, backlog, chunks
from ingest.workers.pool import Workers
from ingest.workers.process import Task
from warehouse.progress import Advance, Progress
from warehouse.tables import Row, batches, insert

_CPU_SECONDS_PER_PROGRAM = 10
_PROGRAMS_IN_A_TASK = 200
# Starting semgrep costs as much as scanning a few hundred programs.
_FEWEST_IN_A_SCAN, _MOST_IN_A_SCAN = 500, 2000

# In both queries the code is joined last, so that only what is missing is ever held in memory.
_SAMPLES_WITH_CODE = """
    raw.samples
    join raw.prompts using (prompt_id)
    join raw.problems using (problem_id)
    join (from raw.extractions where code is not null) using (extraction_id)
"""
_MISSING_PROGRAMS = f"""
    with missing as (
        select language, {{context}}, code_id, min(extraction_id) as extraction_id
        from {_SAMPLES_WITH_CODE}
        left join raw.syntax_checks as checked using (code_context, code_id)
        anti join {{table}} using ({{context}}, code_id)
        where {{condition}}
        group by all
    )
    select language, {{context}}, missing.code_id, code
    from missing join raw.extractions using (extraction_id)
    order by language
"""
# A row for each sample of a missing group. dbt's stg_measurements finds it by the same group_id.
_MISSING_GROUPS = f"""
    with members as (
        select
            language, problem_id, model, similarity_context, prompt_id, extraction_id, code_id,
            n_errors is not null as is_readable
        from {_SAMPLES_WITH_CODE}
        join raw.syntax_checks using (code_context, code_id)
    ),
    groups as (
        select
            similarity_context, prompt_id, model,
            md5(array_to_string(list_sort(list(code_id)), ' ')) as group_id
        from members
        group by all
    ),
    missing as (
        select distinct on (similarity_context, group_id) prompt_id, model, group_id
        from groups anti join raw.similarities using (similarity_context, group_id)
    )
    select
        language, similarity_context, group_id, problem_id,
        members.code_id, if(is_readable, code, null)
    from missing join members using (prompt_id, model) join raw.extractions using (extraction_id)
    order by language, problem_id, model, group_id, members.code_id
"""


class _Destination(NamedTuple):
    """Where a task's results go."""

    table: str
    keys: list[dict[str, str]]
    n_programs: int


_Tasks = Iterator[tuple[_Destination, Task]]


def measure_missing(
    db: duckdb.DuckDBPyConnection,
    problems: Mapping[str, Problem],
    settings: Metrics,
    workers: Workers,
    progress: Progress,
) -> None:
    unchecked = _missing_programs(db, "raw.syntax_checks", "code_context", "true")
    with progress.stage("Checking syntax", len(unchecked)) as advance:
        _store(db, workers.run(_checks(unchecked, jobs.check_syntax, "raw.syntax_checks")), advance)

    parses = "checked.n_errors = 0"
    unscanned = _missing_programs(db, "raw.scans", "scan_context", parses)
    unstyled = _missing_programs(db, "raw.style_checks", "code_context", parses)
    uncompared = backlog(db, _MISSING_GROUPS)
    # The long scans go first, so that the short tasks keep every core busy to the end.
    tasks = chain(
        _scans(unscanned, settings, workers),
        _checks(unstyled, jobs.check_style, "raw.style_checks"),
        _comparisons(uncompared, problems),
    )
    total = len(unscanned) + len(unstyled) + len(uncompared)
    with progress.stage("Measuring code", total) as advance:
        _store(db, workers.run(tasks), advance)


def _store(
    db: duckdb.DuckDBPyConnection,
    finished: Iterable[tuple[_Destination, list[jobs.Columns | None]]],
    advance: Advance,
) -> None:
    for batch in batches(finished):
        tables: defaultdict[str, list[Row]] = defaultdict(list)
        for (table, keys, _), results in batch:
            tables[table] += [key | (found or {}) for key, found in zip(keys, results, strict=True)]
        for table, rows in tables.items():
            insert(db, table, rows)
        advance(sum(destination.n_programs for destination, _ in batch))


def _missing_programs(
    db: duckdb.DuckDBPyConnection, table: str, context: str, condition: str
) -> Backlog:
    return backlog(db, _MISSING_PROGRAMS.format(table=table, context=context, condition=condition))


def _checks(missing: Backlog, job: jobs.Job, table: str) -> _Tasks:
    for language, rows in _slices(missing, _PROGRAMS_IN_A_TASK):
        keys = [{"code_context": context, "code_id": key} for _, context, key, _ in rows]
        codes = [code for *_, code in rows]
        task = Task(partial(job, language), codes, _CPU_SECONDS_PER_PROGRAM)
        yield _Destination(table, keys, len(keys)), task


def _scans(missing: Backlog, settings: Metrics, workers: Workers) -> _Tasks:
    size = min(_MOST_IN_A_SCAN, max(_FEWEST_IN_A_SCAN, len(missing) // workers.size + 1))
    for language, rows in _slices(missing, size):
        keys = [{"scan_context": context, "code_id": key} for _, context, key, _ in rows]
        rules = [(path.suffix, path.read_bytes()) for path in rule_files(language, settings)]
        job = partial(jobs.check_security, rules, language)  # It times itself.
        yield _Destination("raw.scans", keys, len(keys)), Task(job, [code for *_, code in rows])


def _comparisons(missing: Backlog, problems: Mapping[str, Problem]) -> _Tasks:
    for language, rows in groupby(missing, itemgetter(0)):
        groups = (list(members) for _, members in groupby(rows, itemgetter(1, 2)))
        for chunk in chunks(groups, 2 * _PROGRAMS_IN_A_TASK, len):
            keys = [{"similarity_context": each[0][1], "group_id": each[0][2]} for each in chunk]
            inputs = [_group(members, problems) for members in chunk]
            # No limit is needed: these programs were parsed in time, and the rest is linear.
            task = Task(partial(jobs.compare, language), inputs)
            yield _Destination("raw.similarities", keys, sum(map(len, chunk))), task


def _group(members: Sequence[tuple[Any, ...]], problems: Mapping[str, Problem]) -> jobs.Group:
    programs = [(code_id, code) for *_, code_id, code in members if code is not None]
    return jobs.Group(programs, problems[members[0][3]].references)


def _slices(missing: Backlog, size: int) -> Iterator[tuple[str, list[tuple[Any, ...]]]]:
    """Cut rows that begin with their language into slices of one language each."""
    for language, rows in groupby(missing, itemgetter(0)):
        for chunk in chunks(rows, size):
            yield language, chunk
