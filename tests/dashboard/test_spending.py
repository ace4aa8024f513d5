"""The buttons that call models: what they ask first, and the process that then does the work."""

import os
import time
from functools import partial
from pathlib import Path

from streamlit.testing.v1 import AppTest

from dashboard.background import Job
from warehouse.reading import find_warehouse


def finished(job):
    while job.is_running:
        time.sleep(0.02)
    return job


def test_a_job_gives_its_result_or_says_why_not(tmp_path):
    assert finished(Job(os.getppid)).result == os.getpid()
    assert (
        finished(Job(partial(find_warehouse, tmp_path))).failure[0] == "there is no warehouse here."
    )
    assert finished(Job(partial(os._exit, 1))).failure[0] == "the work ended unexpectedly."


def test_a_job_finds_relative_paths_as_the_server_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "w.duckdb").touch()
    assert finished(Job(partial(find_warehouse, Path("w.duckdb")))).result == Path("w.duckdb")


def _script():
    import streamlit as st

    from dashboard.spending import offer
    from promptcause.workflows.trial_costs import Preview

    def preview(wording):
        return Preview(6, 0.5, 2.0, 90, ["some/model"])

    # As the work, `dict` returns what it was called with.
    st.session_state.result = offer("x", "Run it", preview, dict, {"wording": st.text_input("w")})


def test_nothing_is_downloaded_until_the_visitor_agrees_to_that_very_request():
    app = AppTest.from_function(_script, default_timeout=240).run()
    app.button("x_button").click().run()
    question = app.get("html")[0].proto.body
    assert all(
        part in question for part in ("6 requests", "$0.50", "$2.00", "downloads some/model")
    )
    app.text_input[0].set_value("changed").run()
    assert [button.label for button in app.button] == ["Run it"]
    assert "x_job" not in app.session_state

    app.button("x_button").click().run()
    assert app.button("x_yes").label == "Download and start"
    app.button("x_yes").click().run()
    finished(app.session_state["x_job"][1])
    assert app.run().session_state.result == {"wording": "changed", "may_download": True}
    assert app.text_input[0].set_value("another").run().session_state.result is None
