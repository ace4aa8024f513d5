"""Pieces that the pages share. Streamlit reads most text as Markdown, so users' text goes here."""

import html
from collections.abc import Mapping, Sequence
from itertools import zip_longest

import streamlit as st


def text(content: str, tag: str = "p") -> None:
    st.html(f'<{tag} style="white-space: pre-wrap; margin: 0">{html.escape(content)}</{tag}>')


def bullets(items: Sequence[str], notes: Sequence[str] = ()) -> None:
    """List the items, each with its note, if it has one, in smaller type beneath."""
    lines = "".join(
        f'<li style="margin-bottom: .6em">{html.escape(item)}'
        f'<div style="font-size: .875em; opacity: .75">{html.escape(note)}</div></li>'
        for item, note in zip_longest(items, notes, fillvalue="")
    )
    st.html(f'<ul style="margin: 0; padding-left: 1.2em">{lines}</ul>')


def choose(label: str, key: str, options: Mapping[str, str]) -> str:
    """Offer values under their labels. The choice lives in the URL, so a view can be shared."""
    values = list(options)
    if st.session_state.get(key) not in options:
        wanted = st.query_params.get(key)
        st.session_state[key] = wanted if wanted in options else values[0]
    chosen: str = st.selectbox(label, values, format_func=options.__getitem__, key=key)
    st.query_params[key] = chosen
    return chosen


def is_dark() -> bool:
    return st.context.theme.type == "dark"
