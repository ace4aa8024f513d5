"""Whole studies through the real command line, sandbox, spaCy, dbt and analysis."""

import json
import random
import re
import signal
import sys
import threading
import time
from collections import Counter

import duckdb
import pytest

from tests.support.finished_study import DESIGN, KEY, PRICED
from tests.support.server import able_model, model_sections, prompt_of
from tests.support.studies import SANDBOX, write_jsonl

EFFECTS = "select model, factor, level, metric, effect, std_error, q_value from results.effects order by all"


@pytest.mark.xdist_group("finished")
class TestAFinishedStudy:
    def test_it_finds_the_planted_effect_and_no_other(self, finished):
        found = "select factor, level, effect from results.effects where metric = 'solved' and q_value < 0.05"
        assert finished.rows(found) == [("length", "short", pytest.approx(-0.75, abs=0.12))]
        assert "short" in finished.output.stdout
        edges = finished.rows("select source, target from results.edges")
        assert "length=short" in {source for source, _ in edges}

    def test_its_tables_hold_what_was_sent_and_what_came_of_it(self, finished):
        programs = finished.rows(
            "select request, prompt, served_model from marts.programs join marts.prompts using (prompt_id)"
        )
        assert {
            json.loads(request)["messages"][-1]["content"] == prompt
            for request, prompt, _ in programs
        } == {True}
        assert len(programs) == 23 * 8 * 2
        assert (
            finished.value(
                "select count(*) from marts.prompts where prompt not like '%>>> add(0)%'"
            )
            == 0
        )
        assert finished.value("select min(t_word) from marts.prompt_features") > 5
        graded = finished.value("select count(passed) from marts.programs")
        assert finished.value("select count(*) from marts.test_outcomes") == 4 * graded
        spend = finished.value("select sum(spend_usd) from marts.runs")
        assert spend == pytest.approx(len(finished.requests) * 200e-6)

    def test_a_filtered_reply_is_not_a_failed_program(self, finished):
        rows = "select distinct passed, ungraded_reason from marts.programs where finish_reason = 'content_filter'"
        assert finished.rows(rows) == [(None, "filtered")]
        assert finished.rows(
            "select distinct solved from marts.observations where problem_id = 'add/3' and formal = 'yes'"
        ) == [(None,)]

    def test_a_problem_whose_reference_fails_is_listed_and_never_paid_for(self, finished):
        assert finished.rows(
            "select problem_id from marts.problems where status = 'reference_fails'"
        ) == [("add/23",)]
        assert "add/23" in finished.output.stderr
        assert not any("plus 23" in prompt_of(body) for body in finished.requests)

    def test_it_is_two_files_and_the_users_and_holds_no_key(self, finished):
        assert {path.name for path in finished.path.iterdir()} == {
            "study.toml",
            "problems.jsonl",
            "warehouse.duckdb",
        }
        tables = finished.rows("select schema_name || '.' || table_name from duckdb_tables()")
        assert not any("made-up" in str(finished.rows(f"from {table}")) for (table,) in tables)
        assert finished.rows("select view_name from duckdb_views() where not internal") == []

    def test_a_second_run_needs_no_server_and_changes_nothing(self, finished):
        content = finished.warehouse.read_bytes()
        again = finished.call("run")
        assert "Nothing to do" in again.stderr
        assert again.stdout == finished.output.stdout
        assert finished.warehouse.read_bytes() == content

    def test_plan_has_nothing_left_to_call(self, finished):
        rows = json.loads(finished.call("plan", "--format", "json").stdout)
        assert [(row["calls"], row["usd"]) for row in rows] == [(0, 0), (0, 0)]
        assert 0.05 < rows[1]["smallest_effect"] < 0.5

    def test_its_export_is_the_same_in_small_pages(self, finished, tmp_path, monkeypatch):
        from promptcause.workflows import export

        export.export_study(finished.warehouse, whole := tmp_path / "whole.jsonl")
        monkeypatch.setattr(export, "_SAMPLES_IN_A_PAGE", 50)
        export.export_study(finished.warehouse, paged := tmp_path / "paged.jsonl")
        assert paged.read_bytes() == whole.read_bytes()
        assert whole.read_bytes().count(b"\n") == 23 * 8 * 2

    def test_its_export_gives_the_same_effects_in_an_empty_study(self, finished, study):
        from ingest.inputs import load_inputs
        from ingest.study.loading import load_study

        samples = []
        for name in ("all.parquet", "all.jsonl", "all.csv"):
            section = finished.call("export", "-o", str(study.path / name)).stdout
            samples.append(
                list(load_inputs(load_study(study.write(section).path)).imported.samples)
            )
        assert samples[0] == samples[1] == samples[2]
        finished.call("export", "-o", str(study.path / "all.csv"))
        finished.call("export", "-o", str(finished.path / "problems.jsonl"), status=2)
        study.call("run")
        assert study.rows(EFFECTS) == [pytest.approx(row) for row in finished.rows(EFFECTS)]


def test_kills_lose_no_reply_and_readers_and_a_users_table_carry_on(study, server):
    arrived = threading.Semaphore(0)
    server.script = lambda body: (arrived.release(), time.sleep(0.02), able_model(body))[-1]
    study.write(DESIGN + model_sections(server.url, coder=PRICED, rephraser=PRICED), 20)
    chance, kills = random.Random(0), 0

    def kill(process):
        nonlocal kills
        process.kill()
        process.communicate()
        kills += 1
        assert (
            study.call(
                "sql", "select count(*) >= 0 from raw.replies", "--format", "csv"
            ).stdout.split()[-1]
            == "true"
        )

    for turn in range(7):
        process = study.start("run", env=KEY)
        while arrived.acquire(blocking=False):
            pass
        for _ in range(chance.randint(5, 40)):
            assert arrived.acquire(timeout=120)
        if turn == 0:
            process.send_signal(signal.SIGSTOP)
            assert "already running" in study.call("run", status=3).stderr
            assert "already running" in study.call("dbt", "build", status=3).stderr
        kill(process)
        if turn == 3:
            with duckdb.connect(study.warehouse) as db:
                db.execute("create schema mine; create table mine.notes as select 'keep me'")
    status = study.path / "warehouse.draft" / "status.json"
    # Grading these few programs is so quick that we may look only once measuring has begun.
    for stage in ("Grading programs|Checking|Measuring", "Parsing prompts", "Building the marts"):
        process = study.start("run", env=KEY)
        while not re.search(stage, status.read_text()):
            assert process.poll() is None, process.communicate()
            time.sleep(0.002)
        time.sleep(chance.random() * ("Grading" not in stage))
        kill(process)
        if "Grading" in stage:
            server.shutdown()  # Every reply is stored by now.

    study.call("run")
    assert study.rows(
        "select count(*), count(distinct program_id), count(passed) from marts.programs"
    ) == [(320, 320, 320)]
    assert study.value("from mine.notes") == "keep me"
    asked = server.times_asked()
    assert len(asked) == study.value("select count(*) from raw.replies") == 20 * (7 + 16)
    assert (kills, sum(asked.values()) - len(asked) <= 7 * 8) == (10, True)
    counted = study.value("select sum(spend_usd + unanswered_usd) from marts.runs")
    assert counted >= sum(asked.values()) * 200e-6


def test_imports_are_graded_in_stages_and_a_failed_data_test_keeps_the_old_marts(study):
    answers = {"right": "    return x + {}", "wrong": "    return x * 0 + {}", "refusal": "No."}
    rows = [
        {
            "problem_id": f"add/{n}",
            "model": "m",
            "style": style,
            "prompt": f"Add {n}, {style}.",
            "response": text.format(n),
        }
        for n in range(3)
        for style, text in answers.items()
    ]
    write_jsonl(study.path / "graded.jsonl", rows)
    (study.path / "scored.csv").write_text(
        "problem_id,model,solved,size\nadd/0,other,1,4\nadd/0,other,0,6\n"
    )
    text = '[[imports]]\npath = "graded.jsonl"\nfactors = { style = "right" }\n'
    text += '[[imports]]\npath = "scored.csv"\nmetrics = ["solved"]\nfeatures = ["size"]\n'
    study.write(text, 3).call("run", "--until", "generate")
    reasons = study.rows("select ungraded_reason from marts.programs")
    assert Counter(reasons) == {("not_graded_yet",): 9, ("no_response",): 2}

    study.call("run")
    observations = "select distinct model, style, solved, pass_rate, run_err_rate from marts.observations order by all"
    expected = [
        ("m", "refusal", 0, 0, 1), ("m", "right", 1, 1, 0), ("m", "wrong", 0, 0.25, 0),
        ("other", None, 0, None, None), ("other", None, 1, None, None),
    ]  # fmt: skip
    assert study.rows(observations) == expected
    assert study.rows(
        "select list_sort(list(size) filter (size > 0)) from marts.prompt_features"
    ) == [([4, 6],)]

    with duckdb.connect(study.warehouse) as db:
        db.execute(
            "update raw.gradings set outcomes = ['maybe', 'pass', 'pass', 'pass'] where outcomes[2] = 'wrong'"
        )
    write_jsonl(study.path / "graded.jsonl", [*rows, rows[0] | {"response": "    return 41"}])
    assert "outcome" in study.call("run", status=1).stderr
    assert study.rows(observations) == expected
    assert study.value("select count(*) from raw.extractions where code like '%41%'") == 1


@pytest.mark.skipif(SANDBOX == "off", reason="needs a kernel whose isolation can be taken away")
def test_without_isolation_grading_is_refused_before_anything_is_spent(study, server, tmp_path):
    (python := tmp_path / "python").write_text(
        f'#!/bin/sh\nexec "{sys.executable}" -s -c "import os; '
        "os.uname = lambda: os.uname_result(['', '', '', '', 'other']); exec(os.sys.argv.pop(1))\" \"$3\" \"$4\" \"$5\" \"$6\"\n"
    )
    python.chmod(0o755)
    study.write("[design]\nintentions = []\n" + model_sections(server.url, rephraser=None), 1)
    with (study.path / "study.toml").open("a") as file:
        file.write(f'python = "{python}"\n')
    message = study.call("run", status=2).stderr
    assert all(way in message for way in ("docker run", "--until generate", 'sandbox = "off"'))
    assert (server.requests, study.warehouse.exists()) == ([], False)
    study.call("run", "--until", "generate")
    assert study.rows("select distinct response is not null, passed from marts.programs") == [
        (True, None)
    ]
