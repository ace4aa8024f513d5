"""One model's causal graph, from wordings through the prompt's features to the code's metrics."""

import pandas as pd
import streamlit as st

from dashboard import notes, tables
from dashboard.data import Warehouse
from dashboard.figures.graph import causal_graph
from dashboard.figures.network import network_page
from dashboard.graphs import load_links, load_tiers, paths_through, with_stand_ins
from dashboard.labels import Labels, load_labels
from dashboard.selection import choose, switch
from dashboard.widgets import bullets, download_csv, empty, heading, note, section

_EVERY_NODE = ""
_LINKS = {"all": "All", "across": "Between columns", "strongest": "Strongest third"}
_STRONGEST_SHARE = 1 / 3
_TIER_WORDS = {"intention": "wording", "feature": "feature", "metric": "metric"}
_SKIPPED = """
    select concat_ws(': ', model, detail) as why from results.checks
    where name in ('graph', 'graph_features') and not passed order by model
"""
_SLOPES = """
    select feature, metric, effect, ci_low, ci_high, n_problems, exploratory, in_graph
    from results.feature_effects where model = $1 and $2 in (feature, metric, '')
"""


def show(warehouse: Warehouse) -> None:
    heading("Graph", "How a wording reaches the code. Point at a box to follow its paths.")
    links, skipped = load_links(warehouse), list(warehouse.query(_SKIPPED).why)
    if links.empty:
        advice = "\n".join(skipped) or "No link stood out from luck. More problems may reveal some."
        empty("No graph to draw", advice)
    else:
        _show_graph(warehouse, links, load_labels(warehouse))
        section("Size of the graphs")
        st.html(tables.graph_statistics(warehouse).html())
        if skipped:
            bullets(skipped)
    if not warehouse.query("from results.graph_fit").empty:
        section("How well can the code be predicted?")
        names = {split: name for split, (name, _) in tables.SPLITS.items()}
        split = switch("Tested on", "split", names, hide_label=True)
        st.html(tables.graph_fit(warehouse, split).html())


def _show_graph(warehouse: Warehouse, links: pd.DataFrame, labels: Labels) -> None:
    tiers = load_tiers(warehouse)
    first, second, third = st.columns([3, 4, 3.4])
    with first:
        model = choose("Model", "model", links.model)
    links = links[links.model == model]
    with second:
        nodes = sorted({*links.source, *links.target}, key=labels.of)
        nodes.sort(key=lambda each: list(_TIER_WORDS).index(tiers[each]))
        options = {each: f"{labels.of(each)} ({_TIER_WORDS[tiers[each]]})" for each in nodes}
        node = choose("Paths through", "node", {_EVERY_NODE: "Everything", **options})
    with third:
        kept = switch("Links", "links", _LINKS)
    if kept == "across":
        links = links[links.source.map(tiers) != links.target.map(tiers)]
    elif kept == "strongest":
        strengths = links.weight.abs() * links.confidence
        links = links[strengths >= strengths.quantile(1 - _STRONGEST_SHARE)]
    if node != _EVERY_NODE:
        links = links.loc[paths_through(links, node)]
    if links.empty:
        empty("No such link", "Choose all links, or another node.")
        return

    graph = causal_graph(links, tiers, with_stand_ins(labels, warehouse, model), node)
    description = "The causal graph. The table below lists its links."
    st.iframe(network_page(graph), height=round(graph.drawing.height), alt=description)
    note(notes.GRAPH)
    with st.expander("The links as a table"):
        st.dataframe(links, hide_index=True)
        download_csv(links, "links.csv")
    if not (slopes := warehouse.query(_SLOPES, model, node)).empty:
        with st.expander("What one unit of a feature goes with, other features held"):
            st.dataframe(slopes, hide_index=True)
