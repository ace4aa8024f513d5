"""A drawing as a plotly figure, which adds tooltips and clicks. It leaves the ink to the theme."""

import html
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import plotly.graph_objects as go

from dashboard.figures.drawing import Box, Dot, Drawing, Line, Text

_POSITIONS = {"start": "middle right", "middle": "middle center", "end": "middle left"}
Trace = dict[str, Any]


def to_plotly(drawing: Drawing) -> go.Figure:
    """A clicked point's `customdata` is its box's place in `drawing.boxes`."""
    hidden = {"visible": False, "fixedrange": True}
    layout = {
        "xaxis": {**hidden, "range": [0, drawing.width]},
        "yaxis": {**hidden, "range": [drawing.height, 0]},
        "height": round(drawing.height),
        "margin": dict.fromkeys("tblr", 0),
        "showlegend": False,
        "barmode": "overlay",
        "barcornerradius": 4,
        "hovermode": "closest",
        "hoverlabel": {"align": "left", "font": {"size": 14}},
    }
    traces = [*_boxes(drawing.boxes), *_lines(drawing.lines), _dots(drawing.dots)]
    return go.Figure([*traces, *_texts(drawing.texts)], layout)


def _boxes(boxes: Sequence[Box]) -> Iterator[Trace]:
    for has_hover in (False, True):
        places = [place for place, box in enumerate(boxes) if bool(box.hover) == has_hover]
        group = [boxes[place] for place in places]
        yield {
            "type": "bar",
            "orientation": "h",
            "base": [box.x for box in group],
            "x": [box.width for box in group],
            "y": [box.y + box.height / 2 for box in group],
            "width": [box.height for box in group],
            "marker": {"color": [_tint(box) for box in group], "line": {"width": 0}},
            "unselected": {"marker": {"opacity": 1}},
            "customdata": places,
            "hovertext": [_plain(box.hover).replace("\n", "<br>") for box in group],
            "hoverinfo": "text" if has_hover else "skip",
        }


def _tint(box: Box) -> str:
    red, green, blue = bytes.fromhex(box.colour[1:])
    return f"rgba({red},{green},{blue},{box.opacity:.2f})"


def _lines(lines: Sequence[Line]) -> Iterator[Trace]:
    # One trace for each style, with gaps between its lines: traces are what makes plotly slow.
    styles: dict[tuple[str, float, float], list[tuple[float | None, ...]]] = defaultdict(list)
    for line in lines:
        styles[line.colour, line.width, line.opacity] += [*line.points, (None, None)]
    for (colour, width, opacity), points in styles.items():
        yield _scatter(points, "lines", line={"color": colour, "width": width}, opacity=opacity)


def _dots(dots: Sequence[Dot]) -> Trace:
    colours, symbols = [dot.colour for dot in dots], [dot.symbol for dot in dots]
    line = {"width": 1.5, "color": colours}
    marker = {"color": colours, "symbol": symbols, "size": 10, "line": line}
    return _scatter(dots, "markers", marker=marker)


def _texts(texts: Sequence[Text]) -> Iterator[Trace]:
    for is_muted in (False, True):
        group = [text for text in texts if text.is_muted == is_muted]
        yield _scatter(
            group,
            "text",
            text=[_plain(text.text) for text in group],
            textposition=[_POSITIONS[text.anchor] for text in group],
            textfont={
                "size": [text.size for text in group],
                "weight": [600 if text.is_bold else 400 for text in group],
            },
            opacity=0.68 if is_muted else 1,
        )


def _scatter(points: Sequence[Sequence[Any]], mode: str, **style: object) -> Trace:
    places = {"x": [point[0] for point in points], "y": [point[1] for point in points]}
    return {
        "type": "scatter",
        "mode": mode,
        "hoverinfo": "skip",
        "cliponaxis": False,
        **places,
        **style,
    }


def _plain(text: str) -> str:
    """Plotly reads its own kind of HTML in any label."""
    return html.escape(text, quote=False)
