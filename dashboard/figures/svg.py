"""A drawing as SVG, with no script and nothing to fetch."""

import itertools
import re

from markupsafe import Markup

from dashboard.figures.drawing import Curve, Drawing
from dashboard.markup import render

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_svg(drawing: Drawing, *, is_file: bool) -> Markup:
    """A file has dark ink on white. Inside a page, it takes the page's ink."""
    svg = render("drawing.svg", drawing=drawing, is_file=is_file, path_of=_path)
    return Markup(_NOT_IN_XML.sub("\ufffd", svg))


def _path(curve: Curve) -> str:
    steps = ["M{:.1f} {:.1f}".format(*curve.points[0])]
    for (x0, y0), (x1, y1) in itertools.pairwise(curve.points):
        # A cubic curve gets three quarters of the way to its handles.
        handle = (x0 + x1) / 2 + curve.bulge / 0.75
        steps.append(f"C{handle:.1f} {y0:.1f} {handle:.1f} {y1:.1f} {x1:.1f} {y1:.1f}")
    return " ".join(steps)
