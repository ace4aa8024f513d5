"""Every level's effect on every metric. Only a clear change has colour."""

from typing import Any

import pandas as pd

from dashboard.figures.drawing import (
    SYMBOLS,
    WIDTH,
    Box,
    Dot,
    Drawing,
    Text,
    lines,
    text_width,
    wrapped,
)
from dashboard.figures.estimates import add_legend, describe, link_to, numbers
from dashboard.labels import Labels
from dashboard.theme import GREY, Verdict

_ROW, _HEAD_LINE, _HEAD_LINES = 32, 15, 5
_NARROWEST_COLUMN, _WIDEST_COLUMN = 70, 240


def heatmap(effects: pd.DataFrame, labels: Labels) -> Drawing:
    metrics, nodes = labels.in_order(effects.metric), labels.in_order(effects.node)
    gutter = min(240, max(text_width(labels.of(node)) for node in nodes) + 20)
    width = min(_WIDEST_COLUMN, max(_NARROWEST_COLUMN, (WIDTH - gutter) / len(metrics)))
    lefts = {metric: gutter + width * place for place, metric in enumerate(metrics)}
    strongest = effects.standardised_effect[effects.is_clear].abs().max()

    drawing = Drawing("Each wording's effect on each metric", numbers(effects))
    drawing.width = max(WIDTH, gutter + width * len(metrics))
    note = "Deeper colour is a larger change, for that metric"
    add_legend(drawing, set(effects.verdict) - {Verdict.UNCLEAR}, 12, note)
    y = _add_headings(drawing, lefts, width, labels)
    for model, own in effects.groupby("model"):
        drawing.label(Text(4, y + 16, model, size=15, is_bold=True), WIDTH - 8)
        tops = {node: y + 30 + _ROW * place for place, node in enumerate(nodes)}
        for node, top in tops.items():
            name = Text(4, top + _ROW / 2, labels.of(node))
            drawing.label(name, gutter - 12, labels.hover(node))
        for row in own.itertuples():
            cell = Box(lefts[row.metric] + 1.5, tops[row.node] + 1.5, width - 3, _ROW - 3)
            _add_cell(drawing, cell, row, strongest, labels)
        y += 36 + _ROW * len(nodes)
    drawing.height = y
    return drawing


def _add_headings(drawing: Drawing, lefts: dict[str, float], width: float, labels: Labels) -> float:
    headings = {name: wrapped(labels.of(name), width - 2, 13, _HEAD_LINES) for name in lefts}
    top, height = 40, _HEAD_LINE * max(map(len, headings.values()))
    for metric, left in lefts.items():
        hover = lines(labels.of(metric), labels.hover(metric))
        drawing.boxes.append(Box(left, top, width, height, hover=hover))
        x, bottom = left + width / 2, top + height
        for place, words in enumerate(reversed(headings[metric])):
            drawing.texts.append(Text(x, bottom - _HEAD_LINE * (place + 0.5), words, "middle", 13))
        if labels.measures[metric].is_share:
            drawing.texts.append(Text(x, bottom + 9, "points", "middle", 12, is_muted=True))
    return top + height + 10


def _add_cell(drawing: Drawing, cell: Box, row: Any, strongest: float, labels: Labels) -> None:
    hover = lines(labels.of(row.node), labels.of(row.metric))
    cell = cell._replace(hover=f"{hover}\n{describe(row, row.metric, labels)}", link=link_to(row))
    x, y = cell.x + cell.width / 2, cell.y + cell.height / 2
    change = labels.change(row.metric, row.effect, unit=False)
    if row.verdict is Verdict.UNTESTED:
        drawing.boxes.append(cell._replace(colour=GREY, opacity=0.03))
        drawing.dots.append(Dot(x, y, GREY, SYMBOLS[row.verdict]))
    elif row.verdict is Verdict.UNCLEAR:
        drawing.boxes.append(cell._replace(colour=GREY, opacity=0.09))
        drawing.texts.append(Text(x, y, change, "middle", 13, is_muted=True))
    else:
        depth = 0.16 + 0.46 * abs(row.standardised_effect) / strongest
        drawing.boxes.append(cell._replace(colour=row.verdict.colour, opacity=depth))
        drawing.dots.append(Dot(cell.x + 11, y, row.verdict.colour, SYMBOLS[row.verdict]))
        drawing.texts.append(Text(x + 6, y, change, "middle", is_bold=True))
