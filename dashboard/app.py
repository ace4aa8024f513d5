"""The dashboard's frame: the list of pages, and what stands above them all."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from dashboard.data import Warehouse
from dashboard.markup import render
from dashboard.pages import effects, examples, findings, graph, optimise, sql, whatif
from dashboard.selection import switch
from dashboard.widgets import empty, html
from warehouse.draft import STATUS_FILE
from warehouse.errors import ExplainedError


class Page(NamedTuple):
    title: str
    show: Callable[[Warehouse], None]
    needs_results: bool = True


PAGES = {
    "findings": Page("Findings", findings.show),
    "effects": Page("Effects", effects.show),
    "graph": Page("Graph", graph.show),
    "examples": Page("Examples", examples.show),
    "optimise": Page("Optimise", optimise.show),
    "whatif": Page("What-if", whatif.show),
    "sql": Page("SQL", sql.show, needs_results=False),
}
_SECONDS_BETWEEN_LOOKS = 2
_MINUTES_UNTIL_STALLED = 2


def show(path: Path) -> None:
    st.set_page_config(page_title="promptcause", layout="wide")
    html("<style>{}{}{}</style>", *map(render, ("style.css", "streamlit.css", "live_pages.css")))
    try:
        warehouse = Warehouse.at(path)
        page = _navigation(warehouse)
        _follow_writer(warehouse)
        if warehouse.has("results.findings") or not page.needs_results:
            page.show(warehouse)
        else:
            advice = "They appear here by themselves when a run has analysed the study."
            empty("No results yet", advice, "promptcause run DIR")
    except ExplainedError as error:
        empty("This cannot be shown now", str(error))
        st.button("Try again")


def _navigation(warehouse: Warehouse) -> Page:
    # With a path for each page, a shared link would make the browser log two failed requests.
    with st.container(key="navigation", horizontal=True, vertical_alignment="center"):
        html('<div class="pc-brand"><b>promptcause</b><span>{}</span></div>', warehouse.name)
        titles = {name: page.title for name, page in PAGES.items()}
        return PAGES[switch("Page", "page", titles, hide_label=True)]


@st.fragment(run_every=_SECONDS_BETWEEN_LOOKS)
def _follow_writer(shown: Warehouse) -> None:
    """Show a run's progress, and draw the page again once it has published."""
    if not shown.path.exists() or Warehouse.at(shown.path) != shown:
        st.rerun()
    status_file = shown.path.parent / STATUS_FILE
    try:
        status = json.loads(status_file.read_text())
        idle_minutes = int(time.time() - status_file.stat().st_mtime) // 60
    except FileNotFoundError:
        return
    is_stalled = idle_minutes >= _MINUTES_UNTIL_STALLED
    st.html(render("progress.html", idle_minutes=idle_minutes, is_stalled=is_stalled, **status))
