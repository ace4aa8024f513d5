"""The frame and the pages of results, without a browser."""

import html
import json
import os
import re
from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

from dashboard import selection
from tests.support.awkward_study import LEVEL, METRIC, MODEL
from warehouse.draft import STATUS_FILE


def visit(path, **choices):
    script = f"import pathlib, dashboard.app\ndashboard.app.show(pathlib.Path({str(path)!r}))"
    app = AppTest.from_string(script, default_timeout=120)
    app.query_params.update(choices)
    assert not app.run().exception
    return app


def words_of(app):
    markup = " ".join(element.proto.body for element in app.get("html"))
    return " ".join(html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", markup)).split())


def test_findings_judges_by_the_metric_in_the_address(awkward):
    app = visit(awkward.path)
    assert f"What helps Tone: {LEVEL} +" in words_of(app)
    assert "What hurts Nothing" in words_of(app)
    assert "40 problems 240 prompts 2 models 480 programs $1.50 spent" in words_of(app)
    app.selectbox[0].select(METRIC).run()
    shared = visit(awkward.path, **app.query_params)
    assert f"What hurts Tone: {LEVEL} +" in words_of(shared)


def test_no_clear_effect_says_how_much_could_be_hiding(awkward):
    query = "select max(greatest(-ci_low, ci_high)) * 100 as x from results.effects where metric = 'solved' and level = 'idle'"
    assert f"up to {awkward.query(query).x[0]:.1f} points could still be hiding in Tone: idle" in words_of(visit(awkward.path))  # fmt: skip


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ({"page": "nowhere", "metric": "nothing"}, "What helps"),
        ({"metric": "rare"}, "2 wordings with too little data"),
        ({"page": "effects", "model": "nobody"}, "A grey one could be luck"),
        ({"page": "effects", "view": "models", "metric": "rare"}, "varies in only"),
        ({"page": "effects", "view": "why", "model": MODEL}, "two features"),
        ({"page": "effects", "view": "why", "model": "steady"}, "Nothing to explain"),
        ({"page": "graph", "node": METRIC, "links": "across"}, "observed, not tested"),
        ({"page": "graph", "links": "strongest", "split": "rows"}, "flatters"),
    ],
)
def test_any_address_gives_a_page(awkward, choices, expected):
    assert expected in words_of(visit(awkward.path, **choices))


def test_a_study_with_nothing_to_compare_says_why_on_each_page(nothing_to_compare):
    path = nothing_to_compare
    assert "Nothing can be said" in words_of(visit(path))
    assert "No effect can be measured" in words_of(visit(path, page="effects"))
    assert f"No graph to draw {MODEL}: Skipped" in words_of(visit(path, page="graph"))


def test_a_runs_progress_shows_and_a_stalled_one_is_told_apart(awkward, tmp_path):
    path, status = tmp_path / "warehouse.duckdb", tmp_path / STATUS_FILE
    path.symlink_to(awkward.path)
    status.parent.mkdir()
    status.write_text(json.dumps({"stage": "Grading", "done": 1200, "total": 3000}))
    assert "A run is under way Grading: 1,200 of 3,000" in words_of(visit(path))
    os.utime(status, (0, 0))
    assert "A run has stopped" in words_of(visit(path))


def test_a_missing_file_is_explained(tmp_path):
    assert "there is no warehouse here" in words_of(visit(tmp_path / "warehouse.duckdb"))


@pytest.mark.parametrize(("fragments", "calls"), [(None, 1), (["timer"], 0)])
def test_a_timers_stale_values_are_not_taken_for_choices(monkeypatch, fragments, calls):
    context, made = SimpleNamespace(fragment_ids_this_run=fragments), []
    monkeypatch.setattr(selection, "get_script_run_ctx", lambda: context)
    selection.when_chosen(lambda: made.append(1))()
    assert len(made) == calls
