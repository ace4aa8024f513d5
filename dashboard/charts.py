"""Showing a drawing on a page."""

import streamlit as st

from dashboard.figures.chart import to_plotly
from dashboard.figures.drawing import Drawing
from dashboard.selection import go_to, when_chosen
from dashboard.widgets import html


def draw(drawing: Drawing, key: str) -> None:
    """Show the drawing. A click on an effect opens the examples behind it."""
    state = f"chart_{key}"

    def follow_link() -> None:
        for point in st.session_state[state].selection.points:
            if link := drawing.boxes[point["customdata"]].link:
                go_to("examples", **link)

    has_links = any(box.link for box in drawing.boxes)
    # Its text does not shrink, so in a narrow window it scrolls.
    least = round(0.85 * drawing.width)
    html("<style>.st-key-drawing_{} > div {{ min-width: {}px }}</style>", key, least)
    with st.container(key=f"drawing_{key}"):
        st.plotly_chart(
            to_plotly(drawing),
            key=state,
            on_select=when_chosen(follow_link) if has_links else "ignore",
            selection_mode="points",
            config={"displayModeBar": False},
            alt=drawing.title,
        )
