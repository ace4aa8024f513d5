"""The graph's drawing as a pyvis page, where pointing at a node lights up the paths through it."""

import itertools
import json
from typing import Any

import jinja2
from pyvis.network import Network

from dashboard.figures.drawing import Curve
from dashboard.figures.graph import GraphDrawing
from dashboard.graphs import paths_through
from dashboard.markup import TEMPLATES_FOLDER

_OPTIONS = {
    "physics": {"enabled": False},
    "layout": {"improvedLayout": False},
    "interaction": {
        **dict.fromkeys(["zoomView", "dragView", "dragNodes", "selectable"], False),
        "hover": True,
        "tooltipDelay": 200,
    },
    "nodes": {"borderWidth": 0, "chosen": False},
    "edges": {"chosen": False},
}


def network_page(graph: GraphDrawing) -> str:
    """Return a page that needs no network. The drawing's texts and boxes are painted behind it."""
    drawing, network = graph.drawing, Network(directed=True)
    ids = itertools.count()
    for node, box in zip(graph.nodes, drawing.boxes, strict=True):
        is_lit = paths_through(drawing.data, node)
        lit = drawing.data[is_lit]
        network.add_node(
            next(ids), " ", "box", "transparent",
            x=box.x + box.width / 2, y=box.y + box.height / 2, title=box.hover, margin=1,
            widthConstraint=box.width, heightConstraint=box.height,
            links=[number for number, each in enumerate(is_lit) if each],
            reached=[graph.nodes.index(each) for each in {*lit.source, *lit.target}],
        )  # fmt: skip
    for number, curve in enumerate(drawing.curves):
        points = [next(ids) for _ in curve.points]
        for point, (x, y) in zip(points, curve.points, strict=True):
            network.add_node(point, " ", "dot", "transparent", size=0, x=x, y=y)
        for start, end in itertools.pairwise(points):
            arrow = {"enabled": curve.has_arrow and end == points[-1], "scaleFactor": 0.35}
            network.add_edge(start, end, link=number, arrows={"to": arrow}, **_style(curve))

    network.set_options(json.dumps(_OPTIONS))
    network.templateEnv.loader = jinja2.FileSystemLoader([TEMPLATES_FOLDER, network.template_dir])
    network.templateEnv.globals["drawing"] = {
        "width": drawing.width,
        "height": drawing.height,
        "links": len(drawing.data),
        "boxes": [box._asdict() for box in drawing.boxes],
        "texts": [text._asdict() for text in drawing.texts],
    }
    network.path = "network.html"
    page: str = network.generate_html()
    return page


def _dashes(curve: Curve) -> list[float] | bool:
    """vis rounds the ends of each dash, which would close the gaps in a wide line."""
    return [curve.dashes[0], curve.dashes[1] + curve.width] if curve.dashes else False


def _style(curve: Curve) -> dict[str, Any]:
    smooth = {"type": "cubicBezier", "forceDirection": "horizontal", "roundness": 0.5}
    if curve.bulge:
        drop = curve.points[-1][1] - curve.points[0][1]
        roundness = min(1.0, 2.2 * curve.bulge / abs(drop))
        smooth = {"type": "curvedCW" if drop > 0 else "curvedCCW", "roundness": roundness}
    return {
        "title": curve.hover,
        "width": curve.width,
        "dashes": _dashes(curve),
        "color": {"color": curve.colour, "opacity": curve.opacity},
        "smooth": smooth,
    }
