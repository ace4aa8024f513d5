"""A causal graph: wordings, through features of the prompt, to metrics of the code."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dashboard.figures.drawing import Box, Curve, Drawing, Point, Text, lines, shortened, text_width
from dashboard.figures.graph_layout import NODE_HEIGHT, Pair, Place, heights
from dashboard.labels import Labels
from dashboard.theme import GREY, LOWERS, RAISES

_COLUMNS = {  # heading, left and right
    "intention": ("Wording", 2, 172),
    "feature": ("Features of the prompt", 390, 650),
    "metric": ("Metrics of the code", 880, 1150),
}
_TOP, _ARROW_GAP, _WIDEST_BULGE = 72, 3, 44
_RAISES, _LOWERS, _OPEN = (RAISES, ()), (LOWERS, (7, 3)), (GREY, (2, 4))
_LEGEND = {"Raises": _RAISES, "Lowers": _LOWERS, "Linked, direction unknown": _OPEN}
_MANY_LINKS = 60


@dataclass(frozen=True)
class GraphDrawing:
    """The drawing's first curves are the links, and its first boxes and texts the nodes."""

    drawing: Drawing
    nodes: list[str]


def causal_graph(
    links: pd.DataFrame, tiers: Mapping[str, str], labels: Labels, chosen: str = ""
) -> GraphDrawing:
    nodes = labels.in_order([*links.source, *links.target])
    pairs = list(zip(links.source, links.target, strict=True))
    middles, span = heights(nodes, tiers, pairs)
    middles = {place: _TOP + y for place, y in middles.items()}
    drawing = Drawing("The causal graph", links, _TOP + span + 8)

    for node in nodes:
        _, left, right = _COLUMNS[tiers[node]]
        y, hover = middles[node], lines(labels.of(node), labels.hover(node))
        box = Box(left, y - NODE_HEIGHT / 2, right - left, NODE_HEIGHT, GREY, 0.17, hover)
        drawing.boxes.append(box._replace(opacity=0.42) if node == chosen else box)
        name = shortened(labels.of(node), right - left + 12)
        drawing.texts.append(Text((left + right) / 2, y, name, "middle", is_bold=node == chosen))
    # In a crowded graph, thinner lines keep the strong links in front.
    thinning = min(1.0, (_MANY_LINKS / len(pairs)) ** 0.4)
    for link, route in zip(links.itertuples(), _routes(pairs, tiers, middles), strict=True):
        is_inside = tiers[link.source] == tiers[link.target]
        drawing.curves.append(_curve(link, route, is_inside, thinning, labels))
    _add_legend(drawing)
    return GraphDrawing(drawing, nodes)


def _routes(
    pairs: list[Pair], tiers: Mapping[str, str], middles: Mapping[Place, float]
) -> list[list[Point]]:
    """Give each link its own places on the sides of its nodes, ordered so that few cross."""
    order = list(_COLUMNS)
    pairs = [(a, b) if order.index(tiers[a]) <= order.index(tiers[b]) else (b, a) for a, b in pairs]
    sides: dict[tuple[str, float], list[tuple[float, int, int]]] = defaultdict(list)
    for number, (source, target) in enumerate(pairs):
        (_, _, start), (_, left, right) = _COLUMNS[tiers[source]], _COLUMNS[tiers[target]]
        end = right + _ARROW_GAP if tiers[source] == tiers[target] else left - _ARROW_GAP
        lane = middles.get((source, target))
        sides[source, start].append((lane or middles[target], number, 0))
        sides[target, end].append((lane or middles[source], number, -1))

    _, lane_start, lane_end = _COLUMNS["feature"]
    routes: list[list[Point]] = []
    for pair in pairs:
        through = [(x, middles[pair]) for x in (lane_start, lane_end) if pair in middles]
        routes.append([(0, 0), *through, (0, 0)])
    for (node, x), ends in sides.items():
        step = min(7, (NODE_HEIGHT - 6) / len(ends))
        for place, (_, number, end) in enumerate(sorted(ends)):
            routes[number][end] = (x, middles[node] + step * (place - (len(ends) - 1) / 2))
    return routes


def _curve(
    link: Any, route: list[Point], is_inside: bool, thinning: float, labels: Labels
) -> Curve:
    source, target = labels.of(link.source), labels.of(link.target)
    certainty = "Required by the study" if link.required else f"Confidence {link.confidence:.0%}"
    dashes: tuple[int, ...]
    if pd.isna(link.weight):
        (colour, dashes), strength = _OPEN, 0.4
        hover = lines(
            f"{source} and {target}", "Linked, but which drives which is unknown", certainty
        )
    else:
        (colour, dashes), strength = _RAISES if link.weight > 0 else _LOWERS, abs(link.weight)
        size = (
            f"{'Raises' if link.weight > 0 else 'Lowers'} it by {strength:.2f} standard deviations"
        )
        hover = lines(f"{source} → {target}", size, certainty)
    width = 1 + 3.5 * min(1.0, strength) * thinning * (0.5 if is_inside else 1)
    opacity = link.confidence * (0.5 + 0.4 * thinning) * (thinning**0.5 if is_inside else 1)
    bulge = min(_WIDEST_BULGE, 12 + abs(route[0][1] - route[-1][1]) / 10) if is_inside else 0
    return Curve(route, colour, width, opacity, dashes, pd.notna(link.weight), bulge, hover)


def _add_legend(drawing: Drawing) -> None:
    x = 2.0
    for words, (colour, dashes) in _LEGEND.items():
        sample = [(x, 12), (x + 36, 12)]
        drawing.curves.append(Curve(sample, colour, 2, 1, dashes, colour != GREY, hover=words))
        drawing.texts.append(Text(x + 46, 12, words))
        x += text_width(words) + 76
    note = "Wider is stronger, and fainter is less certain"
    drawing.texts.append(Text(drawing.width - 4, 12, note, "end", is_muted=True))
    for heading, left, right in _COLUMNS.values():
        drawing.texts.append(Text((left + right) / 2, 54, heading, "middle", 16, is_bold=True))
