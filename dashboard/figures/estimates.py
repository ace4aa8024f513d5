"""What the figures of effects share."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from dashboard.figures.drawing import SYMBOLS, Dot, Drawing, Text, lines, text_width
from dashboard.labels import Labels
from dashboard.results import KEY
from dashboard.theme import Verdict

_COLUMNS = [
    *("model", "factor", "level", "reference", "metric", "difficulty", "baseline", "effect"),
    *("ci_low", "ci_high", "q_value", "n_problems", "verdict"),
]


def describe(row: Any, metric: str, labels: Labels) -> str:
    """Put an estimate into words, for a tooltip."""
    interval = labels.interval(metric, row.ci_low, row.ci_high)
    change = labels.change(metric, row.effect) + (f" (95% interval {interval})" * bool(interval))
    baseline, note = getattr(row, "baseline", float("nan")), getattr(row, "note", None)
    return lines(
        f"{row.verdict.words}: {change or 'no estimate'}",
        "" if pd.isna(baseline) else f"From a baseline of {labels.value(metric, baseline)}",
        "" if pd.isna(note) else f"Why: {note}",
    )


def link_to(row: Any) -> Mapping[str, str]:
    return {name: getattr(row, name) for name in KEY}


def numbers(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the columns that a figure's CSV holds."""
    words = [verdict.words for verdict in rows.verdict]
    return rows.assign(verdict=words).filter(_COLUMNS)


def add_legend(drawing: Drawing, verdicts: Iterable[Verdict], y: float, note: str) -> None:
    x, present = 8.0, set(verdicts)
    for verdict in Verdict:
        if verdict in present:
            drawing.dots.append(Dot(x, y, verdict.colour, SYMBOLS[verdict]))
            drawing.texts.append(Text(x + 12, y, verdict.words))
            x += text_width(verdict.words) + 36
    drawing.texts.append(Text(drawing.width - 4, y, note, "end", is_muted=True))
