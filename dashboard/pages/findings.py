"""What the study found, in sentences, and whether to trust it."""

import streamlit as st

from dashboard.data import Warehouse
from dashboard.results import load_results
from dashboard.widgets import bullets, section

_SENTENCES_SHOWN = 3


def show(warehouse: Warehouse) -> None:
    results = load_results(warehouse)
    st.title("Findings")
    figures = {name: f"{int(count):,}" for name, count in results.size.fillna(0).iloc[0].items()}
    if spend := results.spend.usd.iloc[0]:
        figures["Spent"] = f"${spend:,.2f}"
    for column, (name, figure) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(name, figure, border=True)

    for model, findings in results.findings.fillna({"model": "The study"}).groupby("model"):
        sentences = list(findings.sentence + " " + findings.explanation)
        with st.container(border=True):
            section(model)
            bullets(sentences[:_SENTENCES_SHOWN])
            if more := sentences[_SENTENCES_SHOWN:]:
                with st.expander(f"{len(more)} more"):
                    bullets(more)

    st.subheader("Trust checks")
    checks = results.checks.fillna({"model": "The study"})
    lines = checks.model + ": " + checks.detail
    if checks.passed.all():
        st.write("Every check passed.")
    else:
        bullets(list(lines[~checks.passed]))
    with st.expander(f"{checks.passed.sum()} checks passed"):
        bullets(list(lines[checks.passed]))
