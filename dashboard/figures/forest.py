"""A forest plot of one metric's effects: a row for each level and a panel for each model."""

import html
import math

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

# Blue and orange stay apart in every common kind of colour blindness; so do full and hollow marks.
_STYLES = {
    "Clearly better": ("#2b7bba", "circle"),
    "Clearly worse": ("#e0700f", "diamond"),
    "Clear change": ("#8a63b8", "square"),
    "Unclear": ("#8c939d", "circle-open"),
    "No interval": ("#8c939d", "x-thin-open"),
}
_PANELS_ACROSS = 4
_PIXELS_PER_LEVEL = 38


def forest_plot(effects: pd.DataFrame) -> go.Figure:
    effects = effects[effects.effect.notna()].assign(verdict=_verdicts)
    effects = effects.assign(row=[_plain(_row_label(each)) for each in effects.itertuples()])
    models, rows = sorted(set(effects.model)), list(dict.fromkeys(effects.row))
    across = min(len(models), _PANELS_ACROSS)
    down = math.ceil(len(models) / across)
    figure = make_subplots(
        down, across, shared_xaxes="all", shared_yaxes=True, horizontal_spacing=0.03,
        subplot_titles=[_plain(model) for model in models],
    )  # fmt: skip
    for verdict in _STYLES:
        groups = effects[effects.verdict == verdict].groupby("model")
        for count, (model, group) in enumerate(groups):
            down_place, across_place = divmod(models.index(model), across)
            trace = _marks(group, verdict, showlegend=count == 0)
            figure.add_trace(trace, row=down_place + 1, col=across_place + 1)

    figure.add_vline(0, line={"color": "#8c939d", "width": 1})
    unit = "percentage points" if effects.scale.iloc[0] == 100 else "change"
    figure.update_xaxes(title={"text": unit, "font_size": 12}, showgrid=True, showticklabels=True)
    figure.update_yaxes(
        type="category", categoryarray=rows, range=[len(rows) - 0.5, -0.5], tickfont_size=14
    )
    figure.update_layout(
        height=70 + down * (120 + _PIXELS_PER_LEVEL * len(rows)),
        margin={"t": 70, "b": 10, "l": 10, "r": 10},
        legend={"orientation": "h", "yref": "container", "y": 1, "yanchor": "top", "x": 0},
        showlegend=True,
    )
    return figure


def _verdicts(effects: pd.DataFrame) -> list[str]:
    verdicts = []
    for each in effects.itertuples():
        if not each.is_finding:
            verdicts.append("No interval" if pd.isna(each.ci_low) else "Unclear")
        elif pd.isna(each.good_direction):
            verdicts.append("Clear change")
        else:
            is_better = (each.effect > 0) == (each.good_direction == "higher")
            verdicts.append("Clearly better" if is_better else "Clearly worse")
    return verdicts


def _marks(effects: pd.DataFrame, verdict: str, *, showlegend: bool) -> go.Scatter:
    colour, symbol = _STYLES[verdict]
    change, low, high = (effects[name] * effects.scale for name in ("effect", "ci_low", "ci_high"))
    hover = [
        f"{row}<br>{middle:+.3g}" + ("" if pd.isna(start) else f" ({start:+.3g} to {end:+.3g})")
        for row, middle, start, end in zip(effects.row, change, low, high, strict=True)
    ]
    return go.Scatter(
        x=change,
        y=effects.row,
        error_x={"array": high - change, "arrayminus": change - low, "color": colour, "width": 0},
        mode="markers",
        marker={
            "color": colour,
            "symbol": symbol,
            "size": 11,
            "line": {"width": 2, "color": colour},
        },
        name=verdict,
        legendgroup=verdict,
        showlegend=showlegend,
        hovertext=hover,
        hoverinfo="text",
    )


def _row_label(effect: pd.Series) -> str:
    against = "" if effect.reference == "none" else f" vs {effect.reference}"
    return f"{effect.factor}: {effect.level}{against}"


def _plain(text: str) -> str:
    """Plotly reads its own kind of HTML in any label."""
    return html.escape(text, quote=False)
