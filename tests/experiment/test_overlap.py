"""Grading while the replies are still coming."""

import threading

import pytest

from ingest.experiment import collection
from ingest.measuring import stage as measuring
from ingest.study.model_settings import Model
from promptcause.workflows import overlap, publishing, run
from tests.support.server import able_model, completion, failure, model_sections, prompt_of
from tests.support.studies import StudyFolder
from warehouse.progress import Progress
from warehouse.tables import insert

DESIGN = "[design]\nprompts_per_problem = 4\nsamples = 2\n"
STORED = {
    "samples": "*",
    "prompts": "*",
    "extractions": "*",
    "gradings": "* exclude (slowest_seconds)",
    "syntax_checks": "*",
    "style_checks": "*",
    "similarities": "*",
}


@pytest.fixture
def quick(monkeypatch):
    """Runs with no pause between slices, and without the tools that are slow to start."""
    monkeypatch.setattr(overlap, "_LONGEST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(overlap, "_MOST_BUSY", 2)
    monkeypatch.setattr(publishing, "build_marts", lambda draft: None)
    monkeypatch.setattr(run, "parse_missing", lambda *_: None)
    monkeypatch.setattr(measuring, "_scans", lambda *_: [])


def hold_one_problem(server, until):
    def script(body):
        is_held = body["model"] == "coder" and "plus 2" in prompt_of(body)
        if is_held and not until.wait(60):
            return failure(401, "Nothing was graded meanwhile.")
        return able_model(body)

    server.script = script


def write(study, server):
    return study.write(DESIGN + model_sections(server.url, coder="concurrency = 24"), 3)


def stored(study):
    return {t: study.rows(f"select {c} from raw.{t} order by all") for t, c in STORED.items()}


def test_results_are_those_of_a_run_without_it(study, server, quick, monkeypatch, tmp_path_factory):
    measured, seen = threading.Event(), []

    def measure(db, *rest):
        measuring.measure_missing(db, *rest)
        counts = "select count(*), (select count(*) from raw.samples) from raw.similarities"
        seen.extend(db.cursor().sql(counts).fetchall())
        measured.set()

    monkeypatch.setattr(overlap, "measure_missing", measure)
    hold_one_problem(server, measured)
    assert run.run_study(write(study, server).path, until="grade") is None
    n_compared, n_samples = seen[0]
    assert n_compared > 0 and n_samples == 0  # The draft has the results, but not the slice.

    plain = write(StudyFolder(tmp_path_factory.mktemp("plain")), server)
    monkeypatch.setattr(overlap.Overlap, "add", lambda self, prompts: None)
    run.run_study(plain.path, until="grade")
    assert stored(study) == stored(plain)


def test_a_failure_to_grade_costs_no_reply_and_is_made_good(study, server, quick, monkeypatch):
    failed = threading.Event()

    def fail(db, *_):
        failed.set()
        insert(db, "raw.extractions", [{"code": "It has no key."}])

    monkeypatch.setattr(overlap, "extract_missing", fail)
    monkeypatch.setattr(run, "measure_missing", lambda *_: None)
    hold_one_problem(server, failed)
    assert run.run_study(write(study, server).path, until="grade") is None
    assert study.value("select count(*) from raw.replies") == len(server.requests) == 3 * (3 + 8)
    graded = "raw.samples join raw.extractions using (extraction_id) semi join raw.gradings"
    assert study.value(f"select count(*) from {graded} using (code_id)") == 3 * 8


@pytest.mark.parametrize(("until", "is_local"), [("generate", False), ("grade", True)])
def test_nothing_overlaps_unasked_or_beside_a_local_model(
    study, server, quick, monkeypatch, until, is_local
):
    added = []
    monkeypatch.setattr(overlap.Overlap, "add", lambda self, prompts: added.append(prompts))
    monkeypatch.setattr(run, "measure_missing", lambda *_: None)
    check = collection.check_provider

    def check_and_turn_local(model):
        check(model)
        monkeypatch.setattr(Model, "is_local", is_local)

    monkeypatch.setattr(collection, "check_provider", check_and_turn_local)
    assert run.run_study(write(study, server).path, until=until) is None
    assert (len(server.requests), added) == (3 * (3 + 8), [])


@pytest.mark.parametrize("rephrasing", ["Return x plus 0.", " "], ids=["the same", "empty"])
def test_the_bar_fills_though_some_requests_were_never_needed(
    server, gather, monkeypatch, rephrasing
):
    statuses = {}
    monkeypatch.setattr(Progress, "_write_status", lambda _, name, *n: statuses.update({name: n}))
    server.script = lambda body: completion(rephrasing)
    gather(DESIGN + model_sections(server.url))
    assert len(server.requests) < 2 * (3 + 8)
    assert statuses["Generating"] == (2 * (3 + 8),) * 2
