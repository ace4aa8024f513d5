"""The paper's Figures 7 and 8: what each level moves most, and the features most responsible."""

from typing import Any

import pandas as pd

from dashboard.figures.drawing import (
    SYMBOLS,
    WIDTH,
    Box,
    Dot,
    Drawing,
    Line,
    Point,
    Text,
    lines,
    shortened,
)
from dashboard.figures.estimates import add_legend, describe, link_to
from dashboard.labels import Labels
from dashboard.results import KEY
from dashboard.theme import GREY

_METRICS, _FEATURES = 3, 2
_ROW, _GUTTER = 50, 170
_COLUMN = (WIDTH - _GUTTER) / (1 + _FEATURES)
_CAVEAT = "Observed, not tested: something else that changes with a feature may be the real cause"


def reasons(effects: pd.DataFrame, mediators: pd.DataFrame, labels: Labels) -> Drawing:
    """Draw one model's findings, of which it must have one."""
    found = effects[effects.is_clear].sort_values("standardised_effect", key=abs, ascending=False)
    found = found.groupby("node").head(_METRICS)
    mediators = mediators.merge(found[KEY]).sort_values(["clear", "rank"], ascending=[False, True])
    mediators = mediators.groupby(KEY).head(_FEATURES)
    data = found[[*KEY, "effect", "ci_low", "ci_high"]].merge(
        mediators, "left", KEY, suffixes=("", "_through_feature")
    )
    drawing = Drawing("What each wording changes most, and through which features", data)
    add_legend(drawing, found.verdict, 12, _CAVEAT)
    headings = ("Wording", "Changes most", "Main feature involved", "Second feature")
    for left, heading in zip(
        (-8, *(_GUTTER + _COLUMN * n for n in range(3))), headings, strict=True
    ):
        drawing.texts.append(Text(left + 12, 48, heading, is_bold=True))

    top = 62
    for node in labels.in_order(found.node):
        drawing.lines.append(Line([(0, top), (WIDTH, top)], GREY, opacity=0.3))
        name = Text(4, top + 6 + _ROW / 2, labels.of(node), is_bold=True)
        drawing.label(name, _GUTTER - 12, labels.hover(node))
        for row in found[found.node == node].itertuples():
            _add_finding(drawing, row, top + 6, labels)
            own = mediators[(mediators[KEY] == pd.Series(link_to(row))).all(axis=1)]
            for place, mediator in enumerate(own.itertuples(), start=1):
                corner = (_GUTTER + _COLUMN * place, top + 6)
                _add_mediator(drawing, mediator, row.effect, corner, labels)
            if own.empty:
                x, y = _GUTTER + _COLUMN + 12, top + 6 + _ROW / 2
                drawing.texts.append(Text(x, y, "No feature can be credited", is_muted=True))
            top += _ROW
        top += 12
    drawing.height = top
    return drawing


def _add_finding(drawing: Drawing, row: Any, top: float, labels: Labels) -> None:
    interval = labels.interval(row.metric, row.ci_low, row.ci_high)
    hover = f"{lines(labels.hover(row.metric))}\n{describe(row, row.metric, labels)}"
    cell = Box(_GUTTER, top, _COLUMN, _ROW, row.verdict.colour, 0.2, hover, link_to(row))
    detail = f"{labels.change(row.metric, row.effect)} ({interval})"
    _add_cell(drawing, cell, labels.of(row.metric), detail, is_clear=True)
    colour, symbol = row.verdict.colour, SYMBOLS[row.verdict]
    drawing.dots.append(Dot(_GUTTER + _COLUMN - 18, top + _ROW / 2, colour, symbol))


def _add_mediator(drawing: Drawing, row: Any, total: float, corner: Point, labels: Labels) -> None:
    interval = labels.interval(row.metric, row.ci_low, row.ci_high)
    if row.clear:
        role = "a lead to explore" if row.exploratory else "a likely reason"
    else:
        opposes = row.ci_high < 0 if total > 0 else row.ci_low > 0
        role = "may pull the other way" if opposes else "could be luck"
    moves = "rises" if row.feature_shift > 0 else "falls"
    hover = lines(labels.hover(row.feature), f"It {moves} under this wording.", _CAVEAT)
    _add_cell(
        drawing,
        Box(*corner, _COLUMN, _ROW, GREY, 0.24 if row.clear else 0.08, hover),
        f"{'↑' if row.feature_shift > 0 else '↓'} {labels.of(row.feature)}",
        f"{labels.change(row.metric, row.effect)} ({interval}), {role}",
        is_clear=row.clear,
    )


def _add_cell(drawing: Drawing, cell: Box, title: str, detail: str, *, is_clear: bool) -> None:
    drawing.boxes.append(
        cell._replace(x=cell.x + 2, y=cell.y + 2, width=_COLUMN - 4, height=_ROW - 4)
    )
    title = shortened(title, _COLUMN - 36)
    drawing.texts += [
        Text(cell.x + 12, cell.y + 16, title, is_bold=is_clear, is_muted=not is_clear),
        Text(cell.x + 12, cell.y + 34, detail, size=13, is_muted=not is_clear),
    ]
