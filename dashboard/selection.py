"""Controls whose value lives in the URL under their key, so that any view can be shared.

A label is Markdown and must be our own words. A value that the URL gets wrong is ignored.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.labels import Labels
from dashboard.widgets import as_code


def choose(
    label: str,
    key: str,
    options: Mapping[str, str] | Iterable[str],
    *,
    default: str | None = None,
    help: str | None = None,
) -> str:
    """Offer values, under their labels if they have any, in a drop-down list."""
    shown = dict(options) if isinstance(options, Mapping) else {each: each for each in options}
    uses = Counter(shown.values())
    shown = {key: f"{each} ({key})" if uses[each] > 1 else each for key, each in shown.items()}
    value = selected(key, shown, default)
    chosen: str = st.selectbox(
        label, list(shown), format_func=shown.__getitem__, help=help, **bind(key, value)
    )
    return chosen


def choose_name(
    label: str, key: str, names: Iterable[str], labels: Labels, *, default: str | None = None
) -> str:
    """Offer metrics, features or levels in plain words, with the chosen one's name as help."""
    options = {name: labels.of(name) for name in names}
    hover = labels.hover(selected(key, options, default))
    return choose(label, key, options, default=default, help=as_code(hover))


def choose_several(
    label: str, key: str, options: Mapping[str, str], *, default: Iterable[str] = ()
) -> list[str]:
    """Offer values, of which any number can be chosen. The URL repeats the key for each."""
    state = f"url_{key}"
    wanted = dict.fromkeys(st.query_params.get_all(key) or default)
    st.session_state[state] = [each for each in wanted if each in options]
    return st.multiselect(
        label,
        list(options),
        format_func=options.__getitem__,
        key=state,
        wrap=True,
        on_change=when_chosen(lambda: st.query_params.update({key: st.session_state[state] or ""})),
    )


def switch(label: str, key: str, options: Mapping[str, str], *, hide_label: bool = False) -> str:
    """Offer a few values side by side. Their labels are Markdown too."""
    chosen: str = st.segmented_control(
        label,
        list(options),
        format_func=options.__getitem__,
        required=True,
        label_visibility="collapsed" if hide_label else "visible",
        **bind(key, selected(key, options)),
    )
    return chosen


def selected(key: str, values: Iterable[str], default: str | None = None) -> str:
    values = list(values)
    return next(each for each in (st.query_params.get(key), default, *values) if each in values)


def bind(key: str, value: object, encode: Callable[[Any], str] = str) -> dict[str, Any]:
    """Return the arguments that give any control this value, and write its changes to the URL."""
    state = f"url_{key}"
    st.session_state[state] = value

    def write() -> None:
        st.query_params[key] = encode(st.session_state[state])

    return {"key": state, "on_change": when_chosen(write)}


def when_chosen(callback: Callable[[], None]) -> Callable[[], None]:
    """Wrap an `on_change`, so that only the visitor can set it off.

    A timer that looks for a new run sends every control's value too. If it fires while a page is
    being drawn, those are out of date, and Streamlit takes them for changes.
    """

    def guarded() -> None:
        context = get_script_run_ctx()
        if context and not context.fragment_ids_this_run:
            callback()

    return guarded


def go_to(page: str, **selections: str) -> None:
    """Open another page with these choices made. Call it from a control's callback."""
    st.query_params.from_dict({"page": page, **selections})
