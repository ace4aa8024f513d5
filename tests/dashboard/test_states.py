"""Every page on studies that lack something, and on addresses that are wrong. No browser."""

import json
import re
import shutil

import duckdb
import pytest
from streamlit.testing.v1 import AppTest

from dashboard.app import PAGES
from promptcause.workflows.run import run_study
from tests.support.studies import StudyFolder, write_jsonl
from warehouse.draft import STATUS_FILE, Draft
from warehouse.schema import tables_in

pytestmark = pytest.mark.xdist_group("states")


def _script(path):
    from dashboard.app import show

    show(path)


def visit(warehouse, page, **choices):
    app = AppTest.from_function(_script, args=[warehouse], default_timeout=240)
    app.query_params.update(page=page, **choices)
    return app.run()


def words(app):
    assert not app.exception
    markup = " ".join(each.proto.body for each in app.get("html"))
    return " ".join(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", markup).split())


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """Measurements alone, with no problems, prompts or replies. `kind` adds to size and score."""
    study = StudyFolder(tmp_path_factory.mktemp("imported"))
    rows = [
        {"problem_id": n, "model": "m", "tone": tone, "size": size, "score": n % 5 + size + n * i % 3 / 9, "faults": i % 2 + (tone == "kind") * (2 + n % 2)}
        for n in range(60)
        for i, tone in enumerate(("plain", "plain", "kind", "kind"))
        for size in [n * (i + 1) % 7 + 9 * (tone == "kind")]
    ]  # fmt: skip
    write_jsonl(study.path / "rows.jsonl", rows)
    study.write(
        '[[imports]]\npath = "rows.jsonl"\nfactors = { tone = "plain" }\nfeatures = ["size"]\n'
        'metrics = ["score", "faults"]\nlower_is_better = ["faults"]\n'
    )
    run_study(study.path)
    return study.warehouse


def every_page(warehouse, **choices):
    app = visit(warehouse, "findings", **choices)
    for page in PAGES:
        yield page, words(app.button_group[0].set_value(page).run())


def test_an_empty_study_says_how_to_fill_it(study):
    with Draft(study.path) as draft:
        draft.publish(lambda: None)
    for page, shown in every_page(study.warehouse):
        assert ("0 rows" if page == "sql" else "promptcause run") in shown


def test_a_study_not_yet_analysed_shows_its_progress(study, imported):
    with duckdb.connect(shutil.copy(imported, study.warehouse)) as db:
        for table in tables_in(db, "results"):
            db.execute(f"drop table {table}")
    (study.path / STATUS_FILE).parent.mkdir()
    (study.path / STATUS_FILE).write_text(json.dumps({"stage": "Grading", "done": 3, "total": 9}))
    for page, shown in every_page(study.warehouse, sql="from marts.problems"):
        assert "Grading: 3 of 9" in shown
        assert ("60 rows" if page == "sql" else "No results yet") in shown


def test_an_imported_study_says_what_it_lacks_whatever_the_address(imported):
    keys = "model metric factor level problem moved before guards change set.tone shift.size"
    shown = dict(every_page(imported, **dict.fromkeys(keys.split(), "nan")))
    assert not [page for page in shown if "cannot be shown" in shown[page]]
    assert "The prompts were not imported" in shown["examples"]
    assert "The replies were not imported" in shown["examples"]
    assert "Use “Tone: kind”" in shown["optimise"]  # It opens on the first metric listed.
    assert "the study has only imports" in shown["optimise"]
    assert "the study has only imports" in shown["whatif"]


@pytest.mark.parametrize(
    ("page", "choices", "expected"),
    [
        ("examples", {"metric": "faults"}, "0 got better 0 stayed the same 60 got worse"),
        ("optimise", {"metric": "score"}, "This level was imported"),
        ("optimise", {"metric": "score", "guards": "faults"}, "Keep the original prompts"),
        ("whatif", {"change": "prompt"}, "the problems&#39; own statements"),
    ],
)
def test_a_link_opens_its_view(imported, page, choices, expected):
    assert expected in words(visit(imported, page, **choices))


def test_a_lone_alternative_is_measured_on_every_problem(imported):
    shown = words(visit(imported, "optimise", metric="score"))
    assert "score, on 60 problems" in shown and "Measured , 95% interval" in shown
    assert "result on all problems" in shown
    assert not re.search("held-out|Predicted|†", shown)
    assert "Predicted" not in words(visit(imported, "findings", metric="score"))


def test_a_slider_moves_the_prediction_and_a_bare_warehouse_runs_nothing(imported, tmp_path):
    app = visit(shutil.copy(imported, tmp_path / "sent.duckdb"), "whatif", **{"set.tone": "plain"})
    assert "Nothing is changed yet" in words(app)
    for shift, verdict in ((2.0, "better"), (-4.0, "worse")):
        app.slider[0].set_value(shift).run()
        predicted = re.search(rf"score Likely {verdict} ([-+][\d.]+)", words(app))[1]
        assert float(predicted) == pytest.approx(shift, rel=0.05)
    assert "only the warehouse is here" in words(app)
    assert not app.button
