"""HTML for the pages and the report, from templates that escape every value."""

from pathlib import Path
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup

from dashboard import theme


def address(page: str, **selections: str) -> str:
    """Return a link to a page with these choices made."""
    return "?" + urlencode({"page": page, **selections})


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"address": address, "theme": theme}


def render(template: str, **values: object) -> Markup:
    return Markup(_TEMPLATES.get_template(template).render(values))
