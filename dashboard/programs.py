"""Showing a program that a model wrote."""

import math

import streamlit as st

from dashboard.data import Warehouse
from dashboard.widgets import note

_LONGEST_TEXT = 20_000  # Highlighting far more than this freezes the browser.
_LINES_WITHOUT_SCROLLING = 22


def show_program(code: str | None, response: str | None, language: str) -> None:
    if code:
        _show_text(code, language)
    else:
        note("The reply has no usable code." if response else "There is no reply.")
    if response and response.strip() != (code or "").strip():
        with st.expander("The whole reply", expanded=not code):
            _show_text(response, None)


def outcome_words(pass_rate: float | None, ungraded_reason: str | None) -> str:
    if pass_rate is None or math.isnan(pass_rate):
        return f"not graded: {(ungraded_reason or 'no reason given').replace('_', ' ')}"
    if pass_rate in (0, 1):
        return "passes every test" if pass_rate else "fails every test"
    return f"passes {min(max(pass_rate, 0.01), 0.99):.0%} of the tests"


def language_of(warehouse: Warehouse, problem_id: str) -> str:
    found = warehouse.query("select language from raw.problems where problem_id = ?", problem_id)
    return str(next(iter(found.language.dropna()), "python"))


def _show_text(text: str, language: str | None) -> None:
    is_long = text.count("\n") + len(text) / 200 > _LINES_WITHOUT_SCROLLING
    st.code(text[:_LONGEST_TEXT], language, wrap_lines=True, height=480 if is_long else "content")
    if len(text) > _LONGEST_TEXT:
        note(f"These are the first {_LONGEST_TEXT:,} of {len(text):,} characters.")
