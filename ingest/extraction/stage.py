"""Extracting the code of every reply that has not had it done."""

from collections.abc import Mapping

import duckdb

from ingest.extraction.answer import VERSION, extract_code
from ingest.problems.problem import Problem
from warehouse.keys import key_of
from warehouse.progress import Progress
from warehouse.tables import batches, insert

_MISSING = """
    select distinct on (extraction_id) extraction_id, prompts.problem_id, samples.response
    from raw.samples join raw.prompts using (prompt_id)
    anti join raw.extractions using (extraction_id)
    where extraction_id is not null
"""


def extraction_id(problem: Problem, response: str) -> str:
    function = (problem.entry_point, problem.may_be_a_method, problem.stub, problem.preamble)
    kind = (problem.language, bool(problem.suite))
    return key_of(VERSION, function, sorted(problem.test_names), response, kind)


def extract_missing(
    db: duckdb.DuckDBPyConnection, problems: Mapping[str, Problem], progress: Progress
) -> None:
    missing = db.sql(_MISSING).fetchall()
    with progress.stage("Extracting code", len(missing)) as advance:
        for batch in batches(missing):
            rows = []
            for key, problem_id, response in batch:
                code = extract_code(response, problems[problem_id])
                rows.append({"extraction_id": key, "code_id": key_of(code), "code": code})
            insert(db, "raw.extractions", rows)
            advance(len(rows))
