"""Text for the pages. Streamlit reads most strings as Markdown, so users' text goes here."""

import re
from collections.abc import Sequence

import pandas as pd
import streamlit as st
from markupsafe import Markup

from dashboard.csv_export import to_csv


def html(pattern: str, *values: object) -> None:
    """Fill each `{}` in our own HTML with a value, as text."""
    st.html(Markup(pattern).format(*values))


def heading(title: str, lead: str) -> None:
    html('<header class="pc-heading"><h1>{}</h1><p>{}</p></header>', title, lead)


def section(title: str, lead: str = "") -> None:
    html('<header class="pc-section"><h2>{}</h2><p>{}</p></header>', title, lead)


def text(content: str) -> None:
    html('<p class="pc-text">{}</p>', content)


def note(content: str) -> None:
    html('<p class="pc-note">{}</p>', content)


def bullets(items: Sequence[str]) -> None:
    html('<ul class="pc-list">{}</ul>', Markup().join(map(Markup("<li>{}</li>").format, items)))


def empty(title: str, advice: str, command: str = "") -> None:
    """Say why there is nothing to show, and what would change that."""
    code = Markup("<code>{}</code>").format(command) if command else ""
    html('<div class="pc-empty"><h3>{}</h3><p>{}</p>{}</div>', title, advice, code)


def failure(what: str, fix: str) -> None:
    """Say why what the visitor just asked for did not work."""
    html('<div class="pc-failure" role="alert"><pre>{}</pre><p>Next: {}</p></div>', what, fix)


def as_code(content: str) -> str:
    """Make text safe where only Markdown is taken, as in a widget's label or help."""
    fence = "`" * (1 + max(map(len, re.findall("`+", content)), default=0))
    return f"{fence} {' '.join(content.split())} {fence}"


def download_csv(table: pd.DataFrame, file_name: str) -> None:
    st.download_button(
        "Download CSV", lambda: to_csv(table), file_name, "text/csv", on_click="ignore"
    )
