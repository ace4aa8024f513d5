"""One model's causal graph, from wordings through the prompt's features to the code's metrics."""

import streamlit as st

from dashboard.data import Warehouse
from dashboard.figures.network import network_page, paths_through
from dashboard.results import load_results
from dashboard.selection import choose

_EVERYTHING = ""


def show(warehouse: Warehouse) -> None:
    results = load_results(warehouse)
    st.title("Graph")
    if results.edges.empty:
        st.write(
            "No link was found with enough confidence. The trust checks say if none was sought."
        )
        return
    left, right = st.columns(2)
    with left:
        model = choose("Model", "model", {name: name for name in sorted(set(results.edges.model))})
    nodes = results.nodes[results.nodes.model == model]
    edges = results.edges[results.edges.model == model]
    with right:
        labels = dict(sorted(zip(nodes.node, nodes.label, strict=True), key=lambda each: each[1]))
        node = choose("Paths through", "node", {_EVERYTHING: "every node", **labels})
    if node != _EVERYTHING:
        edges = paths_through(edges, node)
    page, height = network_page(nodes, edges, dark=st.context.theme.type == "dark")
    st.iframe(page, height=height, alt="The causal graph. The table below lists its links.")
    st.caption(
        "A teal arrow raises what it points at, and a dashed purple one lowers it. Wider is "
        "stronger, and fainter is less certain. Links from features are observational: they assume "
        "that no unmeasured property of the prompt drives both ends."
    )
    with st.expander(f"The {len(edges)} links"):
        st.dataframe(edges.drop(columns="model"), hide_index=True)
