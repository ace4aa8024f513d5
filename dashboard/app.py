"""The dashboard's frame: its pages, and what they all show first."""

import json
from pathlib import Path

import streamlit as st

from dashboard.data import load_results
from dashboard.pages import effects, findings, graph
from dashboard.widgets import text
from warehouse.draft import STATUS_FILE
from warehouse.errors import ExplainedError

_PAGES = {"findings": findings.show, "effects": effects.show, "graph": graph.show}


def show(warehouse: Path) -> None:
    st.set_page_config(page_title="promptcause", layout="wide")
    st.html(
        "<style>[data-testid=stMainBlockContainer] {padding: 4rem 3rem; max-width: 1400px}</style>"
    )
    _show_unfinished_run(warehouse.parent / STATUS_FILE)
    try:
        results = load_results(warehouse)
    except ExplainedError as error:
        text(str(error))
        return
    if results is None:
        st.title("No results yet")
        st.write("They appear here when `promptcause run` has analysed the study.")
        return
    # With a path for each page, a shared link would make the browser log two failed requests.
    wanted = st.query_params.get("page", "")
    st.session_state.setdefault("page", wanted if wanted in _PAGES else "findings")
    st.segmented_control(
        "Page",
        list(_PAGES),
        format_func=str.title,
        key="page",
        required=True,
        label_visibility="collapsed",
    )
    page = st.query_params["page"] = st.session_state["page"]
    _PAGES[page](results)


def _show_unfinished_run(status_file: Path) -> None:
    try:
        status = json.loads(status_file.read_text())
    except FileNotFoundError:
        return
    done, total = status["done"], status["total"]
    st.progress(
        min(1.0, done / total),
        f"A run is under way or was stopped. {status['stage']}: {done:,} of {total:,}.",
    )
