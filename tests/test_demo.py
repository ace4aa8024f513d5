"""The bundled study: its recording is whole, and only its own programs may skip the sandbox."""

import duckdb
import pytest

from ingest.experiment import collection
from ingest.experiment.plan import Plan
from ingest.extraction.answer import extract_code
from ingest.grading.pool import Pool, Task
from ingest.grading.verdicts import TimeLimits
from ingest.grading.worker import cannot_isolate
from ingest.inputs import load_inputs
from promptcause.workflows import demo
from tests.support.studies import StudyFolder
from warehouse.draft import Draft
from warehouse.errors import UserError

LIMITS = TimeLimits(10, 10)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return demo.start_demo(tmp_path_factory.mktemp("demo") / "with a space")


def test_the_recording_answers_every_request(study):
    """A change to the messages or to their keys would leave the demo without its replies."""
    settings = study.settings
    with Draft(study.folder) as draft:
        plan = Plan(study, load_inputs(study).problems.values(), draft.db)
    models = [settings.rephraser, *settings.models]
    assert not [key for key in plan.slots for model in models if plan.wanted(key, model)]
    used = {each for key in plan.slots for model in models for each, _ in plan.answered(key, model)}
    assert used == plan.replies.keys()
    assert len(plan.slots) >= 80
    demo._ask_no_model(plan, list(plan.slots), settings.models)


def test_a_missing_reply_stops_the_demo_before_any_model_is_fetched(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "_REPLIES", f"(from {demo._REPLIES} limit 100)")
    monkeypatch.setattr(collection, "check_provider", lambda _: pytest.fail("it asked a model"))
    with pytest.raises(UserError, match="lacks some replies"):
        demo.run_demo(tmp_path)


def test_starting_again_adds_nothing(study):
    demo.start_demo(study.folder)
    with Draft(study.folder) as draft:
        stored = draft.db.sql("select count(*) from raw.replies").fetchall()
    assert stored == duckdb.read_parquet(str(demo.DEMO / "replies.parquet")).count("*").fetchall()


def test_another_study_is_not_overwritten(tmp_path):
    (tmp_path / "study.toml").write_text("# mine")
    result = StudyFolder(tmp_path).call("demo", "--no-serve", status=2)
    assert "another study is here" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["# mine"]


def test_without_a_sandbox_only_recorded_programs_run(study, tmp_path, monkeypatch):
    def refuse(_):
        raise cannot_isolate("no Landlock")

    with monkeypatch.context() as patch:
        patch.setattr(Pool, "start", refuse)
        pool = demo._pool_for_any_kernel(study, study.settings.grading)
    replies = duckdb.read_parquet(str(demo.DEMO / "replies.parquet"))
    key, response = (
        replies.filter("problem_id notnull").select("problem_id, response").fetchall()[0]
    )
    problem = load_inputs(study).problems[key]
    recorded = extract_code(response, problem)
    trace = tmp_path / "ran"
    with pool:
        tasks = [Task(problem, code, LIMITS) for code in (problem.references[0], recorded)]
        outcomes = {task.code: {v.outcome for v in each} for task, each in pool.grade(tasks)}
        with pytest.raises(UserError, match="cannot isolate"):
            list(pool.grade([Task(problem, f"open({str(trace)!r}, 'w')\n{recorded}", LIMITS)]))
    assert outcomes[problem.references[0]] == {"pass"}
    assert outcomes[recorded]
    assert not trace.exists()
