"""Colours. Each one reads on a light page and on a dark one, so no figure needs to know which."""

from enum import Enum

import pandas as pd

# Blue and orange stay apart in every common kind of colour blindness.
BETTER, WORSE, CHANGED, GREY = "#2f81d6", "#e2701a", "#9168c9", "#87909c"
# Whether a link raises or lowers its target is another matter than better or worse.
RAISES, LOWERS = "#14a08c", "#c257a8"

STREAMLIT_OPTIONS = {
    "theme.baseRadius": "8px",
    "theme.light.primaryColor": "#1f6fc2",
    "theme.light.textColor": "#1c2430",
    "theme.light.secondaryBackgroundColor": "#f2f4f7",
    "theme.dark.primaryColor": "#3d8fe0",
    "theme.dark.backgroundColor": "#10141b",
    "theme.dark.secondaryBackgroundColor": "#1d232d",
    "theme.dark.textColor": "#e6eaf0",
}


class Verdict(Enum):
    """What an estimate says. Its name in lower case is a class in style.css."""

    BETTER = ("Better", BETTER)
    WORSE = ("Worse", WORSE)
    CHANGED = ("Changed", CHANGED)  # clearly, in a metric that has no good direction
    UNCLEAR = ("No clear effect", GREY)
    UNTESTED = ("Too little data", GREY)

    def __init__(self, words: str, colour: str) -> None:
        self.words, self.colour = words, colour

    @property
    def is_clear(self) -> bool:
        return self not in (Verdict.UNCLEAR, Verdict.UNTESTED)


def verdict_of(
    change: float, ci_low: float | None, is_clear: bool, good_direction: str | None
) -> Verdict:
    if not is_clear:
        return Verdict.UNTESTED if pd.isna(ci_low) else Verdict.UNCLEAR
    if good_direction is None:
        return Verdict.CHANGED
    return Verdict.BETTER if (change > 0) == (good_direction == "higher") else Verdict.WORSE
