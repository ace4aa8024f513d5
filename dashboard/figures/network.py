"""A causal graph in three columns, as a page that needs no network."""

import json
import textwrap
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from pyvis.network import Network

_COLUMNS = {"intention": "Wording", "feature": "Features of the prompt", "metric": "The code"}
_RAISES, _LOWERS = "#1b9e8f", "#a05cc8"
_COLUMN_GAP, _ROW_GAP = 470, 50
_OPTIONS = {
    "physics": {"enabled": False},
    "interaction": {"zoomView": False, "dragView": False, "tooltipDelay": 100},
    "edges": {"arrows": {"to": {"enabled": True, "scaleFactor": 0.5}}, "arrowStrikethrough": False},
}


def network_page(nodes: pd.DataFrame, edges: pd.DataFrame, *, dark: bool) -> tuple[str, int]:
    """Return the page's HTML, and its height in pixels."""
    nodes = nodes[nodes.node.isin({*edges.source, *edges.target})]
    tiers = dict(zip(nodes.node, nodes.tier, strict=True))
    span = _ROW_GAP * max(4, int(nodes.tier.value_counts().max()))
    heights = _heights(tiers, edges, span)
    ink, fill = ("#f0f2f6", "#262b36") if dark else ("#262730", "#f0f2f6")

    network = Network(directed=True, font_color=False)
    for place, heading in enumerate(_COLUMNS.values()):
        font = {"size": 18, "color": "#808791"}
        network.add_node(
            place, heading, "text", x=place * _COLUMN_GAP, y=-30, font=font, fixed=True
        )
    for node in nodes.itertuples():
        network.add_node(
            node.node,
            textwrap.fill(node.label, 30, max_lines=2),
            "box",
            {"background": fill, "border": "#8c939d", "highlight": fill},
            title=node.node,
            x=list(_COLUMNS).index(node.tier) * _COLUMN_GAP,
            y=heights[node.node],
            font={"size": 14, "color": ink},
            margin=6,
        )
    for edge in edges.itertuples():
        distance = heights[edge.target] - heights[edge.source]
        is_inside = tiers[edge.source] == tiers[edge.target]
        style, start = _edge_style(edge, is_inside, distance), edge.source
        if (tiers[edge.source], tiers[edge.target]) == ("intention", "metric"):
            # It goes round beneath the features, or it would seem to come from one of them.
            start = len(network.nodes)
            waypoint = {"x": _COLUMN_GAP, "y": span + 10 + 7 * (start % 5), "fixed": True}
            network.add_node(start, " ", "dot", "transparent", size=0, **waypoint)
            network.add_edge(edge.source, start, **style | {"arrows": {"to": False}})
        network.add_edge(start, edge.target, **style)

    network.set_options(json.dumps(_OPTIONS))
    network.templateEnv.loader = jinja2.FileSystemLoader(
        [Path(__file__).parent, network.template_dir]
    )
    network.path = "network.html"
    return network.generate_html(), span + 150


def paths_through(edges: pd.DataFrame, node: str) -> pd.DataFrame:
    """Return the edges that lead to the node or from it, at any distance."""
    before, after = {node}, {node}
    for _ in range(len(edges)):
        sizes = len(before), len(after)
        before |= set(edges.source[edges.target.isin(before)])
        after |= set(edges.target[edges.source.isin(after)])
        if sizes == (len(before), len(after)):
            break
    return edges[edges.target.isin(before) | edges.source.isin(after)]


def _heights(tiers: dict[str, str], edges: pd.DataFrame, span: int) -> dict[str, float]:
    """Spread each column evenly, with a node near its causes so that few arrows cross."""
    heights: dict[str, float] = {}
    for tier in _COLUMNS:
        causes = edges.source.map(heights).astype(float).groupby(edges.target).mean().dropna()
        column = [node for node in tiers if tiers[node] == tier]
        column.sort(key=lambda node: (causes.get(node, span), node))
        heights |= {node: span * (place + 0.5) / len(column) for place, node in enumerate(column)}
    return heights


def _edge_style(edge: Any, is_inside_a_column: bool, distance: float) -> dict[str, Any]:
    bow = {"type": "curvedCW" if distance > 0 else "curvedCCW"}
    bow |= {"roundness": min(1.0, 200 / max(abs(distance), 1))}  # type: ignore[dict-item]
    across = {"type": "cubicBezier", "forceDirection": "horizontal", "roundness": 0.5}
    return {
        "title": f"{edge.weight:+.2f} standard deviations, confidence {edge.confidence:.0%}",
        "width": 1 + 4 * min(1.0, abs(edge.weight)) * (0.4 if is_inside_a_column else 1),
        "dashes": bool(edge.weight < 0),
        "color": {
            "color": _RAISES if edge.weight > 0 else _LOWERS,
            "highlight": _RAISES if edge.weight > 0 else _LOWERS,
            "opacity": edge.confidence * (0.4 if is_inside_a_column else 0.9),
        },
        "smooth": bow if is_inside_a_column else across,
    }
