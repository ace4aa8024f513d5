"""Extraction and grading, from a snapshot to stored rows."""

import duckdb
import pytest

from ingest.extraction import stage
from ingest.grading.pool import Pool
from ingest.grading.stage import Grader
from ingest.inputs import load_inputs
from ingest.pools import Pools
from ingest.problems.problem import CallTest, Problem
from ingest.snapshot import write_snapshot
from ingest.study.loading import load_study
from ingest.study.settings import Grading
from tests.support.studies import SANDBOX, write_jsonl
from tests.support.worker_jobs import extract_or_misbehave
from warehouse.progress import Progress
from warehouse.schema import migrate
from warehouse.spool import Spool

RIGHT, WRONG = "def add(x):\n    return x\n", "def add(x):\n    return 0\n"
OUTCOMES = """
    select response, len(list_filter(outcomes, lambda each: each = 'pass'))
    from raw.samples join raw.extractions using (extraction_id) join raw.gradings using (code_id)
"""


@pytest.fixture
def tests_passed(study):
    def tests_passed(responses):
        replies = [{"problem_id": "add/0", "model": "m", "response": each} for each in responses]
        write_jsonl(study.path / "replies.jsonl", replies)
        inputs = load_inputs(load_study(study.write('[[imports]]\npath = "replies.jsonl"', 1).path))
        settings, problems = inputs.study.settings, inputs.problems
        with duckdb.connect() as db, Pools(settings, problems.values()) as pools:
            migrate(db)
            grader = Grader(settings.grading, problems, pools.grading)
            write_snapshot(db, inputs, grader.standings(db), [], Spool(), may_be_ungraded=False)
            stage.extract_missing(db, problems, pools.workers, Progress())
            grader.grade_programs(db, Progress())
            return sorted(db.sql(OUTCOMES).fetchall())

    return tests_passed


def test_a_reply_that_hangs_or_crashes_the_extractor_costs_only_its_sample(
    tests_passed, monkeypatch
):
    monkeypatch.setattr(stage, "extract_each", extract_or_misbehave)
    monkeypatch.setattr(stage, "_CPU_SECONDS_PER_REPLY", 0.3)
    expected = [(RIGHT, 4), (f"{RIGHT}# spin", 0), (RIGHT, 4), (f"{RIGHT}# SIGSEGV", 0), (WRONG, 1)]
    assert tests_passed([reply for reply, _ in expected]) == sorted(expected)


def test_absurd_nesting_costs_only_its_sample(tests_passed):
    nested = [f"def add(x):\n    return {each * 20_000}x\n" for each in ("-", "(", "not ")]
    expected = [*((each, 0) for each in nested), (RIGHT, 4)]
    assert tests_passed([reply for reply, _ in expected]) == sorted(expected)


def test_every_round_of_references_moves_one_bar(capsys):
    references = {"first": [RIGHT], "second": [WRONG, RIGHT], "none": [WRONG, WRONG + "\n"]}
    problems = {
        key: Problem(key, "", entry_point="add", tests=(CallTest([n], n),), references=tuple(codes))
        for n, (key, codes) in enumerate(references.items(), 1)
    }
    settings = Grading(sandbox=SANDBOX)
    with duckdb.connect() as db, Pool(settings, size=1) as pool:
        migrate(db)
        grader = Grader(settings, problems, pool)
        grader.grade_references(db, Progress())
        statuses = [each.status for each in grader.standings(db).values()]
    assert statuses == ["ok", "ok", "reference_fails"]
    (bar,) = capsys.readouterr().err.strip().splitlines()
    assert " 3/3 " in bar
