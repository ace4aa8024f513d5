"""What helps, what hurts, what is still unknown, and whether to trust it."""

import streamlit as st

from dashboard import overview
from dashboard.data import Warehouse
from dashboard.labels import load_labels
from dashboard.results import load_effects
from dashboard.selection import choose_name
from dashboard.widgets import heading


def show(warehouse: Warehouse) -> None:
    labels, metric = load_labels(warehouse), None
    title, choice = st.columns([5, 3], vertical_alignment="bottom")
    with title:
        heading("Findings", overview.study_size(warehouse))
    if metrics := labels.in_order(load_effects(warehouse).metric):
        with choice:
            metric = choose_name("Judged by", "metric", metrics, labels)
    st.html(overview.findings(warehouse, metric, has_links=True))
