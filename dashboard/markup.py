"""HTML for the pages and the report, from templates that escape every value."""

from pathlib import Path
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup

from dashboard import notes, theme


def address(page: str, **selections: str) -> str:
    """Return a link to a page with these choices made."""
    return "?" + urlencode({"page": page, **selections})


TEMPLATES_FOLDER = Path(__file__).parent / "templates"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES_FOLDER),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"address": address, "notes": notes, "theme": theme}


def render(template: str, **values: object) -> Markup:
    return Markup(_TEMPLATES.get_template(template).render(values))
