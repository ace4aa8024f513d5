"""The buttons that call models. Each first says what it will cost and download, and asks."""

import datetime
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from analysis.phrases import counted, listed
from dashboard.background import Job
from dashboard.data import Warehouse
from dashboard.widgets import failure, note, text
from promptcause.workflows.trial_costs import Preview
from warehouse.errors import ExplainedError
from warehouse.schema import FILE_NAME


def study_folder(warehouse: Warehouse) -> Path | None:
    """Return the study whose models can be called. If there is none, say why on the page."""
    if warehouse.path.name != FILE_NAME or not warehouse.path.with_name("study.toml").exists():
        note("This takes the study's folder, with its study.toml; only the warehouse is here.")
    elif warehouse.query("select 1 from raw.replies limit 1").empty:
        note("This takes a model to call, and the study has only imports. Add one in study.toml.")
    else:
        return warehouse.path.parent
    return None


def offer(
    key: str,
    label: str,
    preview: Callable[..., Preview],
    work: Callable[..., Any],
    arguments: dict[str, Any],
) -> Any:
    """Lead from the button to `work(**arguments)`. Return its result once there is one."""
    started_with, job = st.session_state.get(f"{key}_job", (None, None))
    if job and job.is_running:
        _wait_for(job)
        return None
    if st.button(label, key=f"{key}_button", type="primary"):
        _make_offer(key, preview, arguments)
    # An answer holds only for what was asked: a change to any control withdraws the question.
    offered_for, cost = st.session_state.get(f"{key}_offer", (None, None))
    if offered_for == arguments:
        _ask(key, cost, partial(work, **arguments, may_download=bool(cost.downloads)), arguments)
    elif job and job.failure:
        failure(*job.failure)
    return job.result if started_with == arguments else None


def _make_offer(key: str, preview: Callable[..., Preview], arguments: dict[str, Any]) -> None:
    try:
        with st.spinner("Working out the cost"):
            st.session_state[f"{key}_offer"] = arguments, preview(**arguments)
    except ExplainedError as error:
        failure(error.what, error.fix)


def _ask(key: str, cost: Preview, work: Callable[[], Any], arguments: dict[str, Any]) -> None:
    def answer(is_yes: bool) -> None:
        # A double click must not start it twice.
        if st.session_state.pop(f"{key}_offer", None) and is_yes:
            st.session_state[f"{key}_job"] = arguments, Job(work)

    with st.container(border=True):
        text(_describe(cost))
        with st.container(horizontal=True):
            yes = "Download and start" if cost.downloads else "Start"
            st.button(yes, key=f"{key}_yes", type="primary", on_click=answer, args=[True])
            st.button("Cancel", key=f"{key}_no", on_click=answer, args=[False])


def _describe(cost: Preview) -> str:
    if not cost.calls:
        return "The replies are stored already, so this costs nothing."
    duration = datetime.timedelta(seconds=max(1, round(cost.seconds)))
    words = f"This sends {counted(cost.calls, 'request')}, which take about {duration} (h:mm:ss)."
    if cost.usd and cost.most_usd:
        words += (
            f" They cost about ${max(cost.usd, 0.01):,.2f}, at most "
            f"${max(cost.most_usd, 0.01):,.2f}, and count against the study's budget."
        )
    if cost.downloads:
        words += f" First it downloads {listed(cost.downloads)}, which can be gigabytes."
    return words


@st.fragment(run_every=1)
def _wait_for(job: Job[Any]) -> None:
    if not job.is_running:
        st.rerun()
    st.info("The models are writing, and then their programs are graded. You can keep browsing.")
