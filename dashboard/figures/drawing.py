"""A figure as marks at known places, in pixels from the top left.

Each figure is defined once, as a `Drawing`. `svg.py` writes it without a browser, and `chart.py`
makes it interactive.
"""

import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import pandas as pd

from dashboard.theme import Verdict

WIDTH = 1200
Point = tuple[float, float]
Symbol = Literal["circle", "diamond", "square", "circle-open", "x-thin"]

# Shape repeats what colour says, for readers who see little colour and for print.
SYMBOLS: Mapping[Verdict, Symbol] = {
    Verdict.BETTER: "circle",
    Verdict.WORSE: "diamond",
    Verdict.CHANGED: "square",
    Verdict.UNCLEAR: "circle-open",
    Verdict.UNTESTED: "x-thin",
}
_LETTER_WIDTH = 0.52  # of the font's size, a little over the average of common sans-serif fonts


class Text(NamedTuple):
    x: float
    y: float  # of its middle
    text: str
    anchor: Literal["start", "middle", "end"] = "start"
    size: int = 14
    is_bold: bool = False
    is_muted: bool = False


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str = "#000000"
    opacity: float = 0
    hover: str = ""
    link: Mapping[str, str] | None = None  # the effect whose examples a click opens


class Line(NamedTuple):
    points: Sequence[Point]
    colour: str
    width: float = 1
    opacity: float = 1


class Dot(NamedTuple):
    x: float
    y: float
    colour: str
    symbol: Symbol


class Curve(NamedTuple):
    """A link of the graph, which leaves and meets each of its points horizontally."""

    points: Sequence[Point]
    colour: str
    width: float
    opacity: float
    dashes: tuple[int, ...] = ()
    has_arrow: bool = True
    bulge: float = 0  # how far to the right it bows, when its ends are in one column
    hover: str = ""


@dataclass
class Drawing:
    title: str
    data: pd.DataFrame  # the numbers behind it
    height: float = 0
    width: float = WIDTH
    curves: list[Curve] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    dots: list[Dot] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)

    def label(self, text: Text, room: float, hover: str = "") -> None:
        """Add text cut to fit its room. The whole of it shows on hover."""
        shown = text._replace(text=shortened(text.text, room, text.size))
        width = text_width(shown.text, text.size)
        left = text.x - width * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
        self.texts.append(shown)
        self.boxes.append(Box(left, text.y - 9, width, 18, hover=lines(text.text, hover)))


def text_width(text: str, size: int = 14) -> float:
    letters = sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
    return letters * size * _LETTER_WIDTH


def shortened(text: str, room: float, size: int = 14) -> str:
    """Cut from the middle, since long names tend to differ at their ends."""
    text = " ".join(text.split())
    if (width := text_width(text, size)) <= room:
        return text
    kept = max(1, int(len(text) * room / width - 1) // 2)
    return f"{text[:kept]}…{text[-kept:]}"


def wrapped(text: str, room: float, size: int, max_lines: int) -> list[str]:
    letters = max(4, int(room / text_width("n", size)))
    return textwrap.wrap(text.replace("_", " "), letters, max_lines=max_lines, placeholder="…")


def lines(*parts: str) -> str:
    """Join the parts of a tooltip, without repeats or blanks."""
    return "\n".join(textwrap.fill(part, 70) for part in dict.fromkeys(parts) if part)
