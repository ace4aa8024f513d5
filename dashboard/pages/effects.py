"""Each wording's effect on one metric, model by model."""

import streamlit as st

from dashboard.data import Warehouse
from dashboard.figures.forest import forest_plot
from dashboard.results import load_results
from dashboard.selection import choose
from dashboard.widgets import bullets

_TABLE_COLUMNS = [
    *("model", "factor", "level", "reference", "effect", "ci_low", "ci_high"),
    *("q_value", "n_problems", "note"),
]


def show(warehouse: Warehouse) -> None:
    results = load_results(warehouse)
    st.title("Effects")
    measured = results.effects[results.effects.effect.notna()]
    if measured.empty:
        st.write("No effect can be measured: no problem has results under two levels of a factor.")
        return
    with st.columns(2)[0]:
        metric = choose("Metric", "metric", dict(zip(measured.metric, measured.label, strict=True)))
    effects = results.effects[results.effects.metric == metric]
    st.plotly_chart(forest_plot(effects), config={"displayModeBar": False})
    st.caption(
        "Each mark is the change from the reference wording on the same problems, with its 95% "
        "interval. It counts as a clear effect only after allowing for how many were tested. "
        "An intention's effect is an average over the other intentions."
    )
    if not effects.randomised.all():
        st.caption(
            "Imported levels were not assigned at random here, so anything else that differs "
            "between their prompts is part of their effect."
        )
    if notes := sorted(effects.note.dropna().unique()):
        st.write("Some estimates or intervals are missing, because:")
        bullets(notes)
    with st.expander("The numbers, in the metric's own units"):
        st.dataframe(effects[_TABLE_COLUMNS], hide_index=True)
