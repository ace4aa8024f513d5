"""A forest plot: changes in one metric with their intervals, in panels on one scale."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from dashboard.figures.drawing import SYMBOLS, WIDTH, Box, Dot, Drawing, Line, Text, text_width
from dashboard.figures.estimates import add_legend, describe, link_to, numbers
from dashboard.labels import Labels
from dashboard.theme import GREY

_PANELS_ACROSS = 4
_ROW, _HEAD, _FOOT, _GAP, _NUMBER = 32, 34, 40, 24, 56


def effects_forest(effects: pd.DataFrame, metric: str, labels: Labels) -> Drawing:
    """Compare the models on one metric: a row for each level, or each level and difficulty."""
    rows = effects[effects.metric == metric]
    rows = rows.assign(row=rows.node.map(labels.of))
    if "difficulty" in rows:
        rows = rows.assign(row=rows.row + ", " + rows.difficulty + " problems")
    panels, names = list(rows.model.unique()), list(rows.row.unique())
    hovers = dict(zip(rows.row, rows.node.map(labels.hover), strict=True))
    gutter = min(380, max(map(text_width, names)) + 24)
    across = math.ceil(len(panels) / math.ceil(len(panels) / _PANELS_ACROSS))
    width, height = (WIDTH - gutter) / across, _HEAD + _ROW * len(names) + _FOOT
    ends = [0.0, *rows[["effect", "ci_low", "ci_high"]].stack().dropna()]
    scale = 100 if labels.measures[metric].is_share else 1

    drawing = Drawing(f"Change in {labels.of(metric)}", numbers(rows))
    unit = "Change in percentage points" if scale == 100 else "Change"
    add_legend(drawing, rows.verdict, 12, f"{unit}, with its 95% interval")
    for place, panel in enumerate(panels):
        left, top = gutter + width * (place % across), 32 + height * (place // across)
        middles = {name: top + _HEAD + _ROW * (n + 0.5) for n, name in enumerate(names)}
        if place % across == 0:
            for name, y in middles.items():
                drawing.label(Text(4, y, name), gutter - 12, hovers[name])
        for y in list(middles.values())[::2]:
            drawing.boxes.append(Box(left + 12, y - _ROW / 2, width - 12, _ROW, GREY, 0.1))
        room = width - _GAP - _NUMBER
        to_x = _ruler(min(ends), max(ends), left + _GAP, room - 14)
        title = Text(left + _GAP + room / 2, top + 16, panel, "middle", 15, is_bold=True)
        drawing.label(title, room)
        ticks = [tick / scale for tick in _ticks(min(ends) * scale, max(ends) * scale, room / 55)]
        _add_axis(drawing, ticks, scale, to_x, top + _HEAD, top + height - _FOOT)
        for row in rows[rows.model == panel].itertuples():
            y, hover = middles[row.row], describe(row, metric, labels)
            drawing.boxes.append(Box(left, y - 14, width, 28, hover=hover, link=link_to(row)))
            is_clear, change = row.verdict.is_clear, labels.change(metric, row.effect, unit=False)
            drawing.texts.append(
                Text(left + width - 10, y, change or "none", "end", 14, is_clear, not is_clear)
            )
            _add_estimate(drawing, row, to_x, y)
        drawing.height = top + height - 8
    return drawing


def _ruler(low: float, high: float, left: float, room: float) -> Callable[[float], float]:
    return lambda value: left + room * ((value - low) / (high - low) if high > low else 0.5)


def _ticks(low: float, high: float, most: float) -> list[float]:
    rough = (high - low) / min(most, 10) or 1
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _add_axis(
    drawing: Drawing,
    ticks: Sequence[float],
    scale: int,
    to_x: Callable[[float], float],
    top: float,
    bottom: float,
) -> None:
    for tick in ticks:
        x, label = to_x(tick), f"{tick * scale:+,.6g}" if tick else "0"
        drawing.lines.append(Line([(x, top), (x, bottom)], GREY, opacity=0.2 if tick else 0.9))
        drawing.texts.append(Text(x, bottom + 12, label, "middle", 13, is_muted=True))


def _add_estimate(drawing: Drawing, row: Any, to_x: Callable[[float], float], y: float) -> None:
    colour, is_clear = row.verdict.colour, row.verdict.is_clear
    if pd.notna(row.ci_low):
        ends = [(to_x(row.ci_low), y), (to_x(row.ci_high), y)]
        drawing.lines.append(Line(ends, colour, 3 if is_clear else 1.5, 0.8))
    if pd.notna(row.effect):
        drawing.dots.append(Dot(to_x(row.effect), y, colour, SYMBOLS[row.verdict]))
