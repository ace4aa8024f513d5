"""Each wording's effect: on every metric, model by model, and through which features."""

import pandas as pd
import streamlit as st

from dashboard import notes
from dashboard.charts import draw
from dashboard.data import Warehouse
from dashboard.figures.estimates import numbers
from dashboard.figures.forest import effects_forest
from dashboard.figures.heatmap import heatmap
from dashboard.figures.reasons import reasons
from dashboard.labels import Labels, load_labels
from dashboard.results import load_effects, load_mediators, load_subgroups
from dashboard.selection import choose, choose_name, switch
from dashboard.widgets import bullets, download_csv, empty, heading, note, section

_VIEWS = {"all": "Every metric", "models": "Compare models", "why": "Why it happens"}
_EVERY_MODEL = ""
_CLICK = "Click one to see the prompts and programs behind it."


def show(warehouse: Warehouse) -> None:
    labels, effects = load_labels(warehouse), load_effects(warehouse)
    left, right = st.columns([5, 3], vertical_alignment="bottom")
    with left:
        heading("Effects", "What each wording does to the code, and how sure that is.")
    if effects.empty:
        advice = "No problem has results under two levels of a factor. Findings says more."
        empty("No effect can be measured", advice)
        return
    models = {model: model for model in effects.model}
    view = switch("View", "view", _VIEWS, hide_label=True)
    with right:
        if view == "models":
            chosen = choose_name("Metric", "metric", labels.in_order(effects.metric), labels)
        elif view == "all" and len(models) > 1:
            chosen = choose("Model", "model", {_EVERY_MODEL: "Every model", **models})
        else:
            with_findings = effects.model[effects.is_clear]
            chosen = choose("Model", "model", models, default=next(iter(with_findings), None))

    if view == "models":
        shown = effects[effects.metric == chosen]
        _show_forest(warehouse, shown, chosen, labels)
    else:
        shown = effects if chosen == _EVERY_MODEL else effects[effects.model == chosen]
        if view == "all":
            note(f"{notes.HEATMAP} {_CLICK}")
            draw(heatmap(shown, labels), "heatmap")
        else:
            _show_reasons(warehouse, shown, labels)
    note(notes.on_effects(shown))
    with st.expander("The numbers, in each metric's own units"):
        st.dataframe(numbers(shown), hide_index=True)
        download_csv(numbers(shown), "effects.csv")


def _show_forest(warehouse: Warehouse, effects: pd.DataFrame, metric: str, labels: Labels) -> None:
    note(f"{notes.FOREST} {_CLICK}")
    draw(effects_forest(effects, metric, labels), "forest")
    if not (missing := effects.dropna(subset="note")).empty:
        note("Some estimates or intervals are missing:")
        bullets(list((missing.model + ": " + missing.note + ".").unique()))
    if metric in set((groups := load_subgroups(warehouse)).metric):
        section("It depends on the problem", notes.SUBGROUPS)
        draw(effects_forest(groups, metric, labels), "subgroups")


def _show_reasons(warehouse: Warehouse, effects: pd.DataFrame, labels: Labels) -> None:
    if not effects.is_clear.any():
        advice = (
            "No wording clearly changed this model's code, and an explanation of luck misleads."
        )
        empty("Nothing to explain", advice)
        return
    note(notes.REASONS)
    draw(reasons(effects, load_mediators(warehouse), labels), "reasons")
