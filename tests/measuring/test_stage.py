"""What the stage measures when a study changes. tests/dbt follows the values into the marts."""

import duckdb
import pytest

from ingest.extraction.stage import extract_missing
from ingest.grading.stage import Standing
from ingest.inputs import load_inputs
from ingest.measuring import contexts
from ingest.measuring.stage import measure_missing
from ingest.snapshot import write_snapshot
from ingest.study.loading import load_study
from ingest.workers.pool import Workers
from promptcause.workflows.freshness import key_of_inputs
from tests.support.studies import write_jsonl
from warehouse.progress import Progress
from warehouse.schema import migrate
from warehouse.spool import Spool

IMPORT = '[[imports]]\npath = "replies.jsonl"\n'
OWN_RULES = '[metrics]\nsemgrep_rules = ["rules.yml"]\n'
RULE = "rules: [{id: sum, message: m, languages: [python], severity: INFO, pattern: $A + $B}]"


@pytest.fixture
def db():
    with duckdb.connect() as connection:
        migrate(connection)
        yield connection


@pytest.fixture(scope="module")
def workers():
    with Workers() as started:
        yield started


@pytest.fixture
def measure(study, db, workers, monkeypatch):
    """Bring the study up to date, and return how many inputs each job was sent."""
    sent = {}
    submit = workers.submit

    def counted(task):
        name = getattr(task.job, "func", task.job).__name__
        sent[name] = sent.get(name, 0) + len(task.inputs)
        return submit(task)

    def measure(n_problems, text=IMPORT):
        replies = [
            {"problem_id": f"add/{n}", "model": "m", "prompt": "Add.", "response": code}
            for n in range(n_problems)
            for code in [f"def add(x): return x + {n}"] * 2 + [f"def add(x): return {n} + x"]
        ]
        write_jsonl(study.path / "replies.jsonl", replies)
        inputs = load_inputs(load_study(study.write(text, n_problems).path))
        standings = {key: Standing(each, "", "ok") for key, each in inputs.problems.items()}
        write_snapshot(db, inputs, standings, [], Spool(), may_be_ungraded=False)
        extract_missing(db, inputs.problems, workers, Progress())
        sent.clear()
        measure_missing(db, inputs.problems, inputs.study.settings.metrics, workers, Progress())
        return sent

    monkeypatch.setattr(workers, "submit", counted)
    return measure


def test_each_distinct_program_is_measured_once(measure):
    assert measure(3) == {"check_syntax": 6, "check_style": 6, "check_security": 6, "compare": 3}
    assert measure(3) == {}
    assert measure(4) == {"check_syntax": 2, "check_style": 2, "check_security": 2, "compare": 1}


def test_new_rules_scan_again_and_redo_nothing_else(measure, study, db):
    measure(1)
    (study.path / "rules.yml").write_text(RULE)
    assert measure(1, IMPORT + OWN_RULES) == {"check_security": 2}
    current = "select distinct findings from raw.scans semi join raw.problems using (scan_context)"
    assert db.sql(current).fetchall() == [(["sum"],)]

    before = key_of_inputs(load_study(study.path))
    (study.path / "rules.yml").write_text(RULE.replace("+", "-"))
    assert key_of_inputs(load_study(study.path)) != before
    assert measure(1, IMPORT + OWN_RULES) == {"check_security": 2}


def test_a_new_version_of_the_logic_measures_again(measure, monkeypatch):
    first = dict(measure(1))
    monkeypatch.setattr(contexts, "VERSION", contexts.VERSION + 1)
    assert measure(1) == first


def test_faulty_rules_stop_a_run_before_it_starts(study):
    write_jsonl(study.path / "replies.jsonl", [])
    (study.path / "rules.yml").write_text(RULE.replace("$A + $B", "'f(('"))
    result = study.write(IMPORT + OWN_RULES, n_problems=1).call("run", status=2)
    assert "metrics.semgrep_rules" in result.stderr
    assert not study.warehouse.exists()
